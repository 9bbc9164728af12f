id() { echo "${1%%[=:]*}:${1##*:}"; }
ids() { for t; do echo -n " $(id "$t") "; done; }
read -ra has <<<"$(k get "$node" -ojsonpath='{range .spec.taints[*]}{.key}={.value}:{.effect} {end}' | sed 's/=:/:/g')"
read -ra wanted <<<"$taints"
old=$(noted taints)
lacking=() stale=() owned=$taints
for t in $taints; do [[ " ${has[*]} " = *" $t "* ]] || lacking+=("$t"); done
for t in $old $unwanted; do
  [[ $(ids "${wanted[@]}") = *" $(id "$t") "* || $(ids "${has[@]}") != *" $(id "$t") "* || " ${stale[*]} " = *" $(id "$t")- "* ]] && continue
  stale+=("$(id "$t")-") owned+=" $t"
done
# A Node that this kubelet has made had its taints, even if an agent has removed one since.
made=$(k get "$node" -ojsonpath='{.metadata.creationTimestamp}')
[ "$mode" != boot ] || [ "$(date -d "$made" +%s)" -lt "$(stat -c %Y "$own")" ] || lacking=()
todo=("${lacking[@]}" "${stale[@]}")
if [ ${#todo[@]} != 0 ] && [[ $mode = check || -e $admin ]]; then
  as=$admin change taint --overwrite node "${node#*/}" "${todo[@]}"
  todo=() owned=$taints
fi
[ "$old" = "$owned" ] || change annotate --overwrite "$node" nodeconfig/taints="$owned"
if [ ${#todo[@]} != 0 ]; then
  if [[ $mode = boot && ${#lacking[@]} != 0 && -z $(k get "$node" -ojsonpath='{.spec.unschedulable}') ]]; then
    k patch "$node" -p '{"metadata": {"annotations": {"nodeconfig/cordoned": "true"}}, "spec": {"unschedulable": true}}'
  fi
  echo "A node may not change its own taints. As the cluster's administrator, run: kubectl taint --overwrite node ${node#*/} ${todo[*]}"
  exit 1
fi
[ -z "$(noted cordoned)" ] || change patch "$node" -p '{"metadata": {"annotations": {"nodeconfig/cordoned": null}}, "spec": {"unschedulable": null}}'
