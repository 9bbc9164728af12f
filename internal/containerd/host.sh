# edit_for PREFIX names the file of keys that fits the version of containerd's config.
edit_for() { if grep -q '^version = 2' "$runtime_config"; then echo "$1-v2.toml"; else echo "$1-v3.toml"; fi; }
edit_prefixes() { recorded | sed -n 's/^runtime \(.*\)-v2\.toml$/\1/p'; }
with_logins() { if [ -d $home/logins ]; then sed -f <(cat $home/logins/* /dev/null); else cat; fi; }
bare_lines() { tr -d " \t" | tr "'" '"' | grep . | sort; }

# Laying the keys over the config again must change nothing, whoever has edited the rest of it.
runtime_has_its_keys() {
  local prefix
  for prefix in $(edit_prefixes); do
    [ -e "$prefix-before.toml" ] && [ -e "$prefix-v2.toml" ] || continue
    [ -e "$runtime_config" ] || return 1
    cmp -s <(awk -f $home/containerd/merge.awk "$(edit_for "$prefix")" "$runtime_config" | with_logins | bare_lines) <(with_logins <"$runtime_config" | bare_lines) || return 1
  done
}

# set_runtime_keys_aside saves the keys that are about to be replaced. They stay in the config until just before the new
# ones come, since a script may restart containerd in between. A config that is written anew has none of them.
set_runtime_keys_aside() {
  local prefix file
  for file in "$runtime_config" "$home"/containerd/*; do keep "$file"; done
  for prefix in $(printf '%s\n' "${files[@]}" | sed -n 's/^runtime \(.*\)-v2\.toml$/\1/p'); do keep "$prefix-before.toml"; done
  for prefix in $(edit_prefixes); do
    [ -e "$prefix-before.toml" ] || continue
    cp "$prefix"-v{2,3}.toml $undo/
    echo "$undo/${prefix##*/}" >$undo/keys
    mv "$prefix-before.toml" $undo/before.toml
  done
  [[ " ${changed[*]} ${stale[*]} " != *" $runtime_config "* ]] || rm -f $undo/before.toml
}

# Each of those keys gets the value that it had before, and a table that we added goes. What others have set since then stays.
take_back_runtime_keys() {
  if [ -e $undo/before.toml ] && [ -e "$runtime_config" ]; then
    awk "$unmerge" "$(edit_for "$(cat $undo/keys)")" $undo/before.toml "$runtime_config" >$stage/config.toml
    chmod 600 $stage/config.toml
    put $stage/config.toml "$runtime_config"
  fi
  rm -f $undo/before.toml
}

# containerd starts even if its CRI plugin does not.
runtime_is_whole() { [ "$runtime" != containerd ] || ! { ctr plugins list 2>/dev/null || true; } | grep -E 'cri.* error *$'; }

runtime_refusals() {
  [ -n "$systemd_cgroup" ] && [ ! -e $undo/runtime ] && [ -e "$runtime_config" ] && command -v containerd >/dev/null || return 0
  [ "$(handler_key runc.options SystemdCgroup | grep . || echo false)" = "$systemd_cgroup" ] ||
    echo "runc has another cgroup driver than kubelet.cgroup_driver, and the pods would not survive the change"
}
