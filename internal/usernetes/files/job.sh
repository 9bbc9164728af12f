#!/bin/bash
# The part of u7s that is for batch jobs, which sources it. Its arguments are the folder to run the command in, and the command.
declare verb rank plane nodes job slot host_ip work share limit
number --rank "$rank"
[[ $job =~ ^[A-Za-z0-9._+-]+$ ]] || fail "--job needs an id of letters, digits and . _ + -"
((rank < 1024)) || fail "a job can have at most 1024 hosts"
share=${share:-$HOME/.usernetes}
tenant=$COMPOSE_PROJECT_NAME
# Compose takes only lower case, and Flux's ids differ by case alone, so a checksum follows.
checksum=$(cksum <<<"$job" | cut -d' ' -f1)
COMPOSE_PROJECT_NAME+=-$(tr 'A-Z.+' 'a-z--' <<<"$job")-$checksum
folder=$work/$COMPOSE_PROJECT_NAME-$rank
# The ranks meet in this folder: they vote on a slot there, and say that they have failed. Rank 0 removes it when the job is over.
meeting=$share/$COMPOSE_PROJECT_NAME.job
next_check=0

check_others() {
  local mark
  ((SECONDS >= next_check)) || return 0
  next_check=$((SECONDS + 1))
  for mark in "$meeting"/failed.*; do [ ! -e "$mark" ] || fail "rank ${mark##*.} has failed"; done
  [ -d "$meeting" ] || fail "rank 0 has gone down"
  ((rank > 0)) || echo $SECONDS >"$meeting/alive"
}

all_voted() {
  local votes=("$meeting/vote.$1".*)
  ((${#votes[@]} >= nodes))
}

# Each rank holds the slot's lock for its host until it ends, by when the ports show that the slot is taken.
lock_slot() { exec 9>>"$share/$tenant.slot-$slot.$host_ip" && flock --nonblock 9; }

pick_slot() {
  local round taken vote end=$((SECONDS + limit))
  for ((round = 0; ; round++)); do
    slot=$(((checksum + round) % JOB_SLOTS)) vote=no
    if lock_slot; then
      taken=$(ports_taken $((slot * JOB_PORT_STEP)))
      [ -n "$taken" ] || vote=yes
    fi
    touch "$meeting/vote.$round.$rank.$vote"
    await "the other ranks in $meeting" all_voted $round
    compgen -G "$meeting/vote.$round.*.no" >/dev/null || return 0
    exec 9>&-
    ((SECONDS < end)) || fail "no slot has been free on every host for $limit seconds"
    # The pause differs, so that two jobs do not keep each other out.
    (((round + 1) % JOB_SLOTS)) || { echo "u7s: waiting for a free slot" && watched sleep $((1 + RANDOM % 5)); }
  done
}

# make_folder makes the job's own copy of the checkout, with the variables of this rank and slot.
make_folder() {
  number --nodes "$nodes"
  [ -n "$host_ip" ] || [ -z "$plane" ] || host_ip=$(ip -o route get "$plane" | sed -n 's/.* src \([^ ]*\).*/\1/p')
  [[ $plane$host_ip =~ ^[0-9.]+$ && -n $plane && -n $host_ip ]] || fail "--control-plane and --host-ip need IPv4 addresses"
  [[ $plane != 127.* && $host_ip != 127.* ]] || fail "no node can reach a loopback address; on the first host, bash u7s address prints another"
  # With up and one slot there is nothing to agree on, and the ranks may come one after another.
  if [ -z "$slot" ] && [[ $JOB_SLOTS != 1 || $verb = run ]]; then
    pick_slot
  else
    number --slot "${slot:=0}"
    ((slot < JOB_SLOTS)) || fail "slot $slot is past job_slots = $JOB_SLOTS; raise that in the bundle"
    lock_slot || fail "another job is taking slot $slot on this host"
  fi
  mkdir -m 700 "$folder" || [ -O "$folder" ] || fail "$folder belongs to someone else"
  tar -c --exclude=.git . | tar -x --no-overwrite-dir -C "$folder"
  local subnet=$(((SUBNET_BASE + slot * 1024 + rank) % 28672)) role=worker name
  ((rank > 0)) || role=control_plane
  {
    for name in PORT_KUBE_APISERVER PORT_ETCD PORT_KUBELET PORT_FLANNEL; do echo "$name=$((${!name} + slot * JOB_PORT_STEP))"; done
    printf '%s\n' "COMPOSE_PROJECT_NAME=$COMPOSE_PROJECT_NAME" "NODE_ROLE=$role" "NODE_NAME=u7s-rank$rank" "HOST_IP=$host_ip" \
      "NODE_SUBNET=10.$((112 + subnet / 256)).$((subnet % 256)).0/24" "NODE_COUNT=$nodes" CONTROL_PLANE_NAME=u7s-rank0 "CONTROL_PLANE_IP=$plane"
  } >"$folder/nodeconfig/node.env"
}

# The others are told first, so that all ranks go down at once.
leave() {
  ((rank > 0)) || rm -rf "$meeting" || true
  if [ -e "$folder/nodeconfig/node.env" ]; then
    cd "$folder" || exit
    enter_node
    down
  fi
  [ ! -O "$folder" ] || rm -rf "$folder"
}

on_exit() {
  local status=$?
  trap '' TERM INT HUP
  [ $status = 0 ] || touch "$meeting/failed.$rank" 2>/dev/null || true
  stop_running
  [ "$verb" != run ] || leave
  exit $status
}

# A worker stays while rank 0 shows that it is alive. How long the command may take is the scheduler's to say.
stay() {
  local beat last='' end=$((SECONDS + limit))
  while [ -d "$meeting" ]; do
    beat=$(cat "$meeting/alive" 2>/dev/null || true)
    [ "$beat" = "$last" ] || last=$beat end=$((SECONDS + limit))
    ((SECONDS < end)) || fail "rank 0 has shown no sign of life for $limit seconds"
    sleep 1
  done
}

if [ "$verb" = down ]; then
  leave
  exit
fi
trap on_exit EXIT
(umask 077 && mkdir -p "$meeting")
rm -f "$meeting/failed.$rank"
[ -e "$folder/nodeconfig/node.env" ] || make_folder
cd "$folder" || exit
enter_node
up
[ "$verb" = run ] || exit 0
if ((rank > 0)); then
  stay
else
  # Without a limit, timeout only lets all of the command's processes be ended.
  watched env -C "$1" KUBECONFIG="$folder/kubeconfig" timeout 0 "${@:2}"
fi
