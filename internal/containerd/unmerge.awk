FNR == 1 { file++; at = "" }
open > 0 { open += depth($0); if (!skipping) print; next }
/^[ \t]*\[/ {
  at = table($0)
  if (file == 1) added[at] = substr(at, 1, length(at) - 1) "."
  if (file == 2) delete added[at]
  if (file < 3) next
  dropped = 0
  for (name in added) if (at == name || index(at, added[name]) == 1) dropped = 1
  if (!dropped) print
  next
}
!NF || /^[ \t]*#/ { if (file == 3 && !dropped) print; next }
file == 1 { ours[at, key($0)] = 1; next }
file == 2 { before[at, key($0)] = $0; next }
{
  open = depth($0)
  skipping = dropped || ((at, key($0)) in ours)
  if (!skipping) print
  else if (!dropped && ((at, key($0)) in before)) print before[at, key($0)]
}
