k() { kubectl --kubeconfig="${as:-$own}" --cache-dir=/run/kubectl --request-timeout=20s "$@"; }
change() { if [ "$mode" = check ]; then echo "the Node needs: kubectl $*"; else k "$@"; fi; }
noted() { k get "$node" -ojsonpath="{.metadata.annotations.nodeconfig/$1}"; }
command -v kubectl >/dev/null || { echo "without kubectl the Node cannot be checked" && [ "$mode" = boot ]; exit; }
node=$(k auth whoami -ojsonpath='{..username}')
node=node/${node##*:}
@AWAIT@
has=" $(k label "$node" --list | xargs) "
old=$(noted labels)
todo=()
for l in $old; do [[ " $labels" = *" ${l%=*}="* || $has != *" ${l%=*}="* ]] || todo+=("${l%=*}-"); done
for l in $labels; do [[ $has = *" $l "* ]] || todo+=("$l"); done
[ ${#todo[@]} = 0 ] || change label --overwrite "$node" "${todo[@]}"
[ "$old" = "$labels" ] || change annotate --overwrite "$node" nodeconfig/labels="$labels"
