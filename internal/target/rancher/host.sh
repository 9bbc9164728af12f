restart_limit=600
# The runner has to finish a join that it has begun.
has_joined() {
  if [ -e $home/started ]; then [ -e $home/joined ] && [ -e "$joined_file" ]; else [ -e "$joined_file" ] || systemctl is-active --quiet "$service" "$other_service"; fi
}
before_joining() { rm -f $home/started; }
# The program writes containerd's config anew each time it starts.
runtime_has_its_keys() { :; }
set_runtime_keys_aside() { :; }
take_back_runtime_keys() { :; }
runtime_is_whole() { :; }
give_flags() { :; }
note_readers() { [[ $1 != "$home"/at_boot/* ]] || touch $undo/kubelet; }
program_differences() { lost_settings; }
expect_node() {
  local has
  systemctl is-enabled --quiet "$service" 2>/dev/null || systemctl is-active --quiet "$service" || cannot "$program.role"
  [ -e "$joined_file" ] || cannot "data-dir"
  has=$(PATH=$PATH:$programs "$program" --version) || true
  [[ $has = *" v$version"* ]] || echo "this node has ${has%%$'\n'*}, and kubernetes_version is ${version% }. Upgrade it first"
}
# own_files lists the files of config.yaml that are not the configuration's.
own_files() {
  local file
  for file in "$config" "$config".d/*; do [ ! -f "$file" ] || [ -e "$stage$file" ] || is_recorded "$file" || echo "$file"; done
}
own_text() { own_files | xargs -rd '\n' cat && systemctl cat "$service" && cat /etc/default/"$service" /etc/systemd/system/"$service".service.env; } 2>/dev/null
# shows TEXT reports whether a node without a record has a sign of a setting.
shows() { { own_text || true; hostname; } | grep -iF -e "$1" >/dev/null; }
# sets_other FILE KEY VALUE reports whether a file has a key, and not with just that value.
sets_other() {
  local line
  line=$(grep -sE "^[\"']?$2[\"']? *:" "$1") || return 1
  line=${line#*:}
  [[ -z $3 || ${line//[\"\' $'\r']/} != "$3" ]]
}
# expect_key KEY INPUT VALUE requires that neither the command line nor a later file of the host's own beats the drop-in. VALUE is empty for a list.
expect_key() {
  local file words
  words="$(systemctl show --value --property=ExecStart "$service") "
  [[ $1 = *+ || $words != *" --$1"[=\ ]* || -n $3 && $words = *" --$1"[=\ ]"$3 "* || $3 = true && $words = *" --$1 "* ]] ||
    echo "the host gives $program a --$1 of its own, which beats $2. Remove that flag"
  while IFS= read -r file; do
    [[ $file = "$config" || $(LC_ALL=C sort <<<"$file"$'\n'"$drop_in" | tail -n 1) = "$drop_in" ]] || ! sets_other "$file" "${1%+}" "$3" || echo "$file is read last, and beats $2. Remove it there"
  done < <(own_files)
}
# expect_field FILE FIELD INPUT is that for a drop-in of the kubelet's.
expect_field() {
  local file LC_ALL=C
  for file in "${1%/*}"/*.conf; do
    [[ ! $file > $1 || -e $stage$file ]] || ! grep -qE "\\b$2\\b" "$file" || echo "$file is read last, and sets $3 too. Remove it there"
  done
}
# The program reads one file of mirrors and logins.
runtime_refusals() {
  local usual=/etc/rancher/$program/registries.yaml
  [ -z "$registries" ] || [ ! -s "$usual" ] || is_recorded "$usual" || is_recorded "$registries" || cmp -s "$usual" "$stage$registries" ||
    echo "the mirrors and logins of the runtime block would take the place of those in $usual"
}
expect_usual_registries() { ! shows private-registry || echo "the host names a private-registry of its own, so the runtime block's mirrors and logins are not read. Remove that"; }
# The program logs the kubelet's flags as it starts it (pkg/daemons/agent/agent.go).
kubelet_words() {
  journalctl --quiet --output=cat "_SYSTEMD_INVOCATION_ID=$(systemctl show --value --property=InvocationID "$service")" 2>/dev/null |
    sed -n 's/.*Running kubelet //p' | tail -n 1 | sed 's/"$//; s/ --/\n--/g' || true
}
kubelet_pid() { pgrep --ns 1 --nslist net --exact kubelet || true; }
# RKE2 starts a kubelet that has exited again, and is ready without it. k3s exits with its own.
restart_readers() {
  local pid deadline=$((SECONDS + 90))
  [[ -e $undo/kubelet && $program = rke2 && $joined_file = */agent/* ]] || return 0
  until pid=$(kubelet_pid) && [ -n "$pid" ] && sleep 8 && [ "$(kubelet_pid)" = "$pid" ]; do
    [ $SECONDS -lt $deadline ] || fail "the kubelet has not come back. See ${joined_file%/*}/logs/kubelet.log"
    sleep 1
  done
}
