#!/bin/bash
# Runs the commands of at_boot, and puts what they print in place of the placeholders. It never logs that.
set -euo pipefail +x
umask 077
home=/var/lib/nodeconfig
places=()
mkdir -p $home/values
say() { echo "nodeconfig: at_boot: $*" >&2; }

# A NUL makes read succeed.
accept() {
  local LC_ALL=C v
  ! IFS= read -rd '' v <"$out.new" && iconv -f UTF-8 -t UTF-8 "$out.new" &>/dev/null && ((${#v} <= 65536)) || return
  [[ $v == *$'\r\n' ]] && v=${v%??} || v=${v%$'\n'}
  [[ $v =~ $takes && ! $v =~ $refuses ]] || return
  printf %s "$v" >"$out.new" && sync && mv "$out.new" "$out"
}

fetch() {
  for pause in 5 10 15 20 0; do
    # shellcheck disable=SC2016 # $0 is the inner shell's
    if ! timeout -k 5 60 bash -o pipefail -c 'bash -eo pipefail "$0" | head -c 65537' "$1" </dev/null >"$out.new" 2>"$out.err"; then
      say "the command for $input failed, or ran for 60 seconds. Its errors are in $out.err"
    elif accept; then
      return
    else
      say "what the command for $input printed is not $what"
    fi
    sleep $pause
  done
  return 1
}

# A whole value becomes a string that TOML and YAML both read. Only labels, names and addresses stand inside a text.
fill() {
  local LC_ALL=C id=${out##*/} v quoted file text
  v=$(<"$out")
  quoted=\"$(od -An -vtu1 "$out" | LC_ALL=C awk '{ for (i = 1; i <= NF; i++) printf($i < 32 || $i ~ /^(34|39|92|95|127)$/ ? "\\u%04x" : "%c", $i + 0) }')\"
  { grep -rlF "$id" "${places[@]}" 2>/dev/null || true; } | while read -r file; do
    IFS= read -rd '' text <"$file" || true
    text=${text//[\"\']"$id"[\"\']/"$quoted"}
    text=${text//": $id"$'\n'/": $quoted"$'\n'}
    [[ $v != *:* ]] || text=${text//"//$id"/"//[$v]"}
    printf %s "${text//$id/$v}" >"${file%/*}/.nodeconfig"
    sync
    mv "${file%/*}/.nodeconfig" "$file"
  done
}

# Each rendering names its own commands, since a later one's may need its scripts first.
for command in "$home"/at_boot/*; do
  [[ $# == 1 || " $* " == *" ${command##*/} "* ]] || continue
  { read -r _ input && read -r _ what && read -r _ takes && read -r _ refuses; } <"$command"
  out=$home/values/${command##*/}
  if [ -e "$out" ] || { [ "$1" = fetch ] && fetch "$command"; }; then
    { flock 9; fill; } 9<$home/values
  elif [ "$1" != runtime ]; then # containerd may be installed and started before the commands run
    say "$input has no value, so this node does not join"
    exit 1
  fi
done
