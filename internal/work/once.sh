#!/bin/bash
# Runs a script unless it has succeeded before.
mark=/var/lib/nodeconfig/done/${1#/var/lib/nodeconfig/}
[ ! -e "$mark" ] || exit 0
if grep -qs xxx "$mark.cut"; then
  echo "$1 was cut short three times, perhaps by its own reboot. Remove $mark.cut to try again." >&2
  exit 1
fi
mkdir -p "${mark%/*}" && printf x >>"$mark.cut" && sync "$mark.cut"
"$1" && trap '' TERM HUP && sync && touch "$mark"
status=$?
rm "$mark.cut" && sync "${mark%/*}"
exit $status
