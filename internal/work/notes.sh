state_of() { echo "$(stat -Lc %a "$1") $(sha256sum <"$1" | cut -c-64)"; }

# states_in RECORD [ROOT] prints the state of each file that a record lists.
states_in() {
  local kind file
  while read -r kind file; do
    [[ $kind =~ ^(fixed|typed|shared)$ ]] || [ ! -f "${2:-}$file" ] || echo "$(state_of "${2:-}$file") $file"
  done <"$1"
}

# note_settled RECORD notes what the steps and scripts have made of its files, and the kernel of its sysctls.
note_settled() (
  umask 077
  states_in "$1" >"$1.settled"
  [ ! -s "$1.sysctls" ] || cut -d' ' -f1 "$1.sysctls" | xargs sysctl -e >>"$1.settled" 2>/dev/null || true
)
