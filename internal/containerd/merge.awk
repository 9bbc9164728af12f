FNR == 1 { file++; at = ""; if (file == 2) printf "%s", keys[""] }
file == 1 && /^\[/ { at = table($0); header[at] = $0; order[++count] = at; next }
file == 1 { if (NF) { keys[at] = keys[at] $0 "\n"; ours[at, key($0)] = 1 }; next }
open > 0 { open += depth($0); if (!skipping) print; next }
/^[ \t]*\[/ { at = table($0); print; printf "%s", keys[at]; done[at] = 1; next }
/^[ \t]*#/ { print; next }
{ open = depth($0); skipping = ((at, key($0)) in ours); if (!skipping) print }
END { for (i = 1; i <= count; i++) if (!(order[i] in done)) printf "\n%s\n%s", header[order[i]], keys[order[i]] }
