function table(line) {
  sub(/\][^]]*$/, "]", line)
  gsub(/[ \t"']/, "", line)
  return line
}
function key(line) {
  sub(/[ \t]*=.*/, "", line)
  gsub(/[ \t"']/, "", line)
  return line
}
function depth(line) { gsub(/"(\\.|[^"\\])*"|'[^']*'|#.*/, "", line); return gsub(/\[/, "", line) - gsub(/\]/, "", line) }
