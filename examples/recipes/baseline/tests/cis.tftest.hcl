run "the_kubelet_meets_cis" {
  command = plan

  assert {
    condition     = alltrue([for node in output.settings : !node["kubelet.authentication.anonymous.enabled"].value])
    error_message = "A kubelet takes anonymous requests."
  }

  assert {
    condition     = alltrue([for node in output.settings : node["kubelet.read_only_port"].value == 0])
    error_message = "A kubelet has its read-only port open."
  }

  assert {
    condition     = alltrue([for node in output.settings : node["kubelet.pod_pids_limit"].value > 0])
    error_message = "A kubelet does not limit the processes of a pod."
  }
}
