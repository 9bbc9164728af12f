//go:build linux

package e2e_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/oracle"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/e2e/sandbox"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

const windows = "target: windows\nkubernetes_version: '1.34'\n"

// runPowerShell runs what lies between the tags with C: on a new folder, and returns that and the bootstrap's parameters.
func runPowerShell(t *testing.T, userData string) (drive string, parameters value.Value) {
	t.Helper()
	drive, cmd := powerShell(t, userData, "Stop")
	testkit.Output(t, cmd)
	return drive, testkit.JSON(t, testkit.ReadFile(t, drive+"/parameters.json"))
}

func powerShell(t *testing.T, userData, onError string) (drive string, cmd *exec.Cmd) {
	t.Helper()
	drive = t.TempDir()
	_, script, _ := strings.Cut(userData, "<powershell>")
	script, _, _ = strings.Cut(script, "</powershell>")
	testkit.WriteFile(t, drive+"/Program Files/Amazon/EKS/Start-EKSBootstrap.ps1", testkit.ReadFile(t, "testdata/Start-EKSBootstrap.ps1"))
	cmd = exec.Command(sandbox.Tool(t, "powershell", "bin", "pwsh"), "-NoProfile", "-NonInteractive", "-Command",
		"$ErrorActionPreference = '"+onError+"'; $null = New-PSDrive C FileSystem $env:DRIVE; & $env:SCRIPT")
	cmd.Env = append(os.Environ(), "DRIVE="+drive, "SCRIPT="+testkit.WriteFile(t, drive+"/user-data.ps1", script), "ProgramFiles="+drive+"/Program Files",
		"TMPDIR="+t.TempDir(), // each node has its own, and the scripts' names there are fixed
		"DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1", "POWERSHELL_TELEMETRY_OPTOUT=1", "POWERSHELL_UPDATECHECK=Off")
	return drive, cmd
}

// Windows' kubelet cannot run here, but Linux's has the same flags.
func windowsKubelet(parameters value.Value) oracle.Start {
	return oracle.Start{Minor: 34, Config: oracle.EmptyConfig, Flags: strings.Fields(parameters.Get("KubeletExtraArgs").Text)}
}

func TestWindowsRunsUnderPowerShell(t *testing.T) {
	t.Parallel()
	writesText := "[IO.File]::WriteAllText((New-Item C:\\text).FullName, '" + strings.NewReplacer("'", "''", "\u2019", "\u2019\u2019").Replace(testkit.Awkward) + "')"
	out := render(t, "terraform", windows, testkit.Cluster, `
labels: {a: b}
taint: [{key: os, value: windows, effect: NoSchedule}]
kubelet: {max_pods: 20, eviction_hard: {memory.available: 1Gi}, volume_plugin_dir: /a$b}
windows: {excluded_snat_cidrs: [10.0.0.0/8, 10.1.0.0/16], kube_proxy_extra_args: [--v=4]}
file: [{path: "C:\\a 'b' $c\\é", content: `+awkward+`}]
script:
  - {content: "Add-Content C:\\order after", phase: after_kubelet}
  - {content: "Add-Content C:\\order 'it''s before'\nexit 3", required: false}
  - {content: `+testkit.Quote(writesText)+`}`)
	drive, parameters := runPowerShell(t, out.Get("rendered").Text)
	for name, want := range map[string]string{"/order": "it's before\nbootstrap\nafter\n", "/a 'b' $c/é": testkit.Awkward, "/text": testkit.Awkward} {
		equal(t, name, testkit.ReadFile(t, drive+name), want)
	}
	expect(t, parameters.Get, `{EKSClusterName: prod, APIServerEndpoint: "https://eks.example.com", ServiceCIDR: 172.20.0.0/16,
  ExcludedSnatCIDRs: [10.0.0.0/8, 10.1.0.0/16], KubeProxyExtraArgs: --v=4}`)
	expectKubelet(t, windowsKubelet(parameters), `{maxPods: 20, volumePluginDir: /a$b, registerWithTaints: [{key: os, value: windows, effect: NoSchedule}],
  evictionHard: {memory.available: 1Gi, nodefs.available: 10%, imagefs.available: 15%}}`, "a: b")
}

// Windows' icacls cannot run here, so a function takes its place, and notes what the file has by then.
func TestWindowsRestrictsASecretFileBeforeWritingIt(t *testing.T) {
	t.Parallel()
	const files = `file: [{path: "C:\\key", content: "password = hunter2"}, {path: "C:\\plain", content: a}]`
	rendered := render(t, "tofu", windows, testkit.Cluster, files).Get("rendered").Text
	withICACLS := func(status string) string {
		return strings.Replace(rendered, "<powershell>", `<powershell>
function icacls { Add-Content C:\rights "$((Get-Item $args[0]).Name) $((Get-Item $args[0]).Length) $($args[1..9])"; $global:LASTEXITCODE = `+status+" }", 1)
	}
	drive, _ := runPowerShell(t, withICACLS("0"))
	equal(t, "the rights", testkit.ReadFile(t, drive+"/rights"), "key 0 /inheritance:r /grant:r *S-1-5-18:F *S-1-5-32-544:F\n")
	equal(t, "the file", testkit.ReadFile(t, drive+"/key"), "password = hunter2")

	drive, cmd := powerShell(t, withICACLS("5"), "Continue")
	if cmd.Run() == nil {
		t.Error("the user data goes on without the rights")
	}
	equal(t, "the file that is not private", testkit.ReadFile(t, drive+"/key"), "")

	again := render(t, "tofu", windows, testkit.Cluster, files, testkit.Text("existing_user_data", rendered))
	equal(t, "a second rendering", again.Get("rendered").Text, rendered)
}

func TestWindowsKeepsOneCall(t *testing.T) {
	t.Parallel()
	out := render(t, "tofu", windows, testkit.Text("existing_user_data", `<powershell>
$zone = 'A-1'.ToLower()
[string]$File = "$env:ProgramFiles\Amazon\EKS\Start-EKSBootstrap.ps1"
& $File -EKSClusterName old -KubeletExtraArgs "--node-labels=zone=$zone --register-with-taints=theirs:NoSchedule" 3>&1 4>&1
Add-Content C:\order last
</powershell>`), "{overrides: [cluster], cluster: {name: prod}, labels: {a: b}, taint: [{key: ours, effect: NoExecute}], script: [{content: 'Add-Content C:\\order before'}]}")
	drive, parameters := runPowerShell(t, out.Get("rendered").Text)
	equal(t, "the order", testkit.ReadFile(t, drive+"/order"), "before\nbootstrap\nlast\n")
	expect(t, parameters.Get, "EKSClusterName: prod")
	expectKubelet(t, windowsKubelet(parameters), "registerWithTaints: [{key: ours, effect: NoExecute}, {key: theirs, effect: NoSchedule}]", "{zone: a-1, a: b}")
}

func TestWindowsFragmentFitsTheModulesCall(t *testing.T) {
	t.Parallel()
	out := render(t, "tofu", windows, "{bootstrapped_by: module, cluster: {service_cidr: 10.0.0.0/16}, labels: {a: b}, script: [{content: 'Add-Content C:\\order before'}]}")
	drive, parameters := runPowerShell(t, "<powershell>\n"+out.Get("rendered").Text+`& "$env:ProgramFiles\Amazon\EKS\Start-EKSBootstrap.ps1" -EKSClusterName prod `+out.Get("fragment").Text+" 3>&1\n</powershell>")
	equal(t, "the order", testkit.ReadFile(t, drive+"/order"), "before\nbootstrap\n")
	expect(t, parameters.Get, "{ServiceCIDR: 10.0.0.0/16, KubeletExtraArgs: --node-labels=a=b}")
}

func TestWindowsStopsOnlyAtARequiredScript(t *testing.T) {
	t.Parallel()
	const optional = `{content: "exit 3", required: false}, {content: "throw 'a'", required: false}, {content: 'Add-Content C:\order ran', required: true}`
	for last, want := range map[string]string{"$null": "ran\nbootstrap\n", "exit 3": "ran\n", "throw 'a'": "ran\n", "Get-Item /missing; $null": "ran\n", "/bin/false": "ran\n"} {
		out := testkit.Outputs(t, testkit.Build(t, windows, testkit.Cluster, "script: ["+optional+", {content: "+testkit.Quote(last)+"}]"))
		drive, cmd := powerShell(t, out.Get("rendered").Text, "Continue")
		log, _ := cmd.CombinedOutput() // the order shows how far it came
		equal(t, "the order with "+last, testkit.ReadFile(t, drive+"/order"), want)
		testkit.Contains(t, string(log), "001-script-1 failed", "002-script-2 failed")
	}
}
