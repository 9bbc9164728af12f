package userdata_test

import (
	"strings"
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/encode/blob"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/userdata"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/value"
)

func TestDecode(t *testing.T) {
	empty := testkit.YAML(t, "{cluster: {}, kubelet: {}, labels: {}, taint: [], sysctls: {}}")
	for _, c := range testkit.YAML(t, testkit.ReadFile(t, "testdata/decode.yaml")).Items {
		t.Run(c.Get("name").Text, func(t *testing.T) {
			data := c.Get("data").Text
			got := value.MapOf(userdata.Decode(data, "1.32"))
			if want := testkit.Merge(empty, c.Get("settings").Or(empty)); !value.Equal(got.Get("settings"), want) || got.Get("target").Text != c.Get("target").Text {
				t.Errorf("got %s %s\nwant %s", got.Get("target").Text, got.Get("settings").JSON(), want.JSON())
			}
			lines, want := got.Get("unconverted").Texts(), c.Get("unconverted").Texts()
			testkit.Contains(t, strings.Join(lines, "\n"), append(want, "!hunter")...)
			if len(lines) != len(want) {
				t.Errorf("unconverted is:\n%s", strings.Join(lines, "\n"))
			}
			if !strings.Contains(data, "\n") {
				return
			}
			for name, saved := range map[string]string{"CRLF": strings.ReplaceAll(data, "\n", "\r\n"), "base64 of gzip": blob.Base64(blob.Gzip(data))} {
				if again := value.MapOf(userdata.Decode(saved, "1.32")); !value.Equal(again.Get("settings"), got.Get("settings")) {
					t.Errorf("as %s it is %s", name, again.JSON())
				}
			}
		})
	}
}

// What a node that starts itself is rendered from must come back, and give the same kubelet again.
func TestDecodeReadsWhatIsRendered(t *testing.T) {
	compared := 0
	for _, c := range testkit.UserData().Cases(t) {
		target, version := c.Config.Get("target"), c.Config.Get("kubernetes_version")
		first := userdata.Build(c.Config).Outputs
		if first == nil || c.Config.HasUnknown() || c.Config.Get("bootstrapped_by").Or(value.Str("self")).Text != "self" {
			continue
		}
		decoded := userdata.Decode(first["rendered_base64"].Text, version.Text)
		if !value.Equal(decoded["target"], target) && c.Config.Get("existing_user_data").IsNull() {
			t.Errorf("%s is taken for %s", c.ID(), decoded["target"].JSON())
		}
		again := userdata.Render(decoded["settings"], value.MapOf(value.Fields{"target": target, "kubernetes_version": version, "talos": c.Config.Get("talos")}))
		if !decoded["unconverted"].IsEmpty() || c.Config.Get("ignore_checks").MayBeSet() {
			continue
		}
		compared++
		if again.Outputs == nil {
			t.Errorf("%s: %s is refused: %v", c.ID(), decoded["settings"].JSON(), again.Problems)
		} else if second := userdata.Decode(again.Outputs["rendered"].Text, version.Text); !value.Equal(second["settings"], decoded["settings"]) {
			t.Errorf("%s: %s becomes %s", c.ID(), decoded["settings"].JSON(), second["settings"].JSON())
		}
	}
	if t.Log(compared, "cases"); compared < 30 {
		t.Errorf("only %d cases were compared", compared)
	}
}

// Existing data of any kind, the broken too, gives a layer with nothing unknown in it.
func TestDecodeTakesAnyData(t *testing.T) {
	for _, c := range testkit.UserData().Cases(t) {
		decoded := value.MapOf(userdata.Decode(c.Config.Get("existing_user_data").Text, "1.34"))
		if decoded.HasUnknown() || len(decoded.Get("settings").Fields) != 5 {
			t.Errorf("%s gives %s", c.ID(), decoded.JSON())
		}
	}
}
