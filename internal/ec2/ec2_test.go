package ec2_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/ec2"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
)

func client(o ec2.Options) *ec2.Client {
	o.MaxBackoff = time.Millisecond
	if o.Timeout == 0 {
		o.Timeout = time.Minute
	}
	return ec2.New(o)
}

func TestVersions(t *testing.T) {
	testkit.NewEC2(t)
	for version, want := range map[string]int64{"": 2, "$Default": 2, "$Latest": 3, "1": 1} {
		got, err := client(ec2.Options{}).LaunchTemplate(t.Context(), "", "base", version)
		if err != nil || got.Version != want || got.ID != "lt-1" || (got.UserData == "") != (want == 1) || (got.ImageID == nil) != (want == 1) {
			t.Errorf("%q gives %+v, %v", version, got, err)
		}
	}
}

func TestErrorsArePlain(t *testing.T) {
	fake := testkit.NewEC2(t)
	for _, c := range []struct {
		options           ec2.Options
		id, name, version string
		faults            []string
		want              string
	}{
		{id: "lt-2", want: `Version $Default of the launch template "lt-2" was not found in us-west-2`},
		{name: "other", options: ec2.Options{Region: "eu-west-1"}, want: `"other" was not found in eu-west-1`},
		{name: "base", version: "9", want: "Version 9 of"},
		{name: "base", faults: []string{"UnauthorizedOperation"}, want: "Allow the IAM action ec2:DescribeLaunchTemplateVersions"},
		{name: "base", options: ec2.Options{RoleARN: "arn:aws:iam::123456789012:role/a"}, faults: []string{"AccessDenied"}, want: "Allow the IAM action sts:AssumeRole on arn:"},
		{name: "base", faults: slices.Repeat([]string{"RequestLimitExceeded"}, 12), want: "kept throttling ec2:DescribeLaunchTemplateVersions: It says no (RequestLimitExceeded)."},
		{name: "base", options: ec2.Options{Timeout: 2 * time.Second}, faults: []string{"Throttling", "RequestLimitExceeded", "hang"}, want: "The last error was: It says no (RequestLimitExceeded)."},
		{name: "base", options: ec2.Options{Timeout: 50 * time.Millisecond}, faults: []string{"hang"}, want: "got no answer in 50ms"},
		{name: "base", faults: []string{"AuthFailure"}, want: "It says no (AuthFailure)."},
		{name: "base", options: ec2.Options{Profile: "missing"}, want: "AWS settings cannot be loaded"},
	} {
		fake.Fail(c.faults...)
		_, err := client(c.options).LaunchTemplate(t.Context(), c.id, c.name, c.version)
		testkit.Contains(t, fmt.Sprint(err), c.want)
	}
	for variable, want := range map[string]string{"AWS_ACCESS_KEY_ID": "No AWS credentials were found", "AWS_REGION": "No AWS region is set"} {
		t.Run(variable, func(t *testing.T) {
			t.Setenv(variable, "")
			_, err := client(ec2.Options{}).LaunchTemplate(t.Context(), "lt-1", "", "")
			testkit.Contains(t, fmt.Sprint(err), want)
		})
	}
}

func TestARepeatedPageTokenEndsTheRequest(t *testing.T) {
	fake := testkit.NewEC2(t)
	fake.Fail("page a", "page b", "page a")
	_, err := client(ec2.Options{}).LaunchTemplate(t.Context(), "lt-1", "", "")
	testkit.Contains(t, fmt.Sprint(err), "same page token twice")
	fake.Fail("page a", "page a")
	_, _, err = client(ec2.Options{}).MaxPods(t.Context(), []string{"m5.large"}, false, false)
	testkit.Contains(t, fmt.Sprint(err), "same page token twice")
}

func TestThrottlingIsRetried(t *testing.T) {
	fake := testkit.NewEC2(t)
	fake.Fail(slices.Repeat([]string{"RequestLimitExceeded"}, 5)...)
	if _, err := client(ec2.Options{}).LaunchTemplate(t.Context(), "lt-1", "", ""); err != nil {
		t.Error(err)
	}
}

func TestRoleProfileAndEndpoint(t *testing.T) {
	fake := testkit.NewEC2(t)
	t.Setenv("AWS_ENDPOINT_URL", "http://127.0.0.1:1")
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", testkit.WriteFile(t, t.TempDir()+"/credentials", "[team]\naws_access_key_id = TEAM\naws_secret_access_key = s\n"))
	_, err := client(ec2.Options{Endpoint: fake.URL, Profile: "team", RoleARN: "arn:aws:iam::123456789012:role/a", ExternalID: "xx"}).LaunchTemplate(t.Context(), "lt-1", "", "")
	if requests, keys := fake.Seen(); err != nil || strings.Join(keys, " ") != "TEAM ROLE ROLE" || requests[0].Get("ExternalId") != "xx" {
		t.Errorf("%v, with the keys %v", err, keys)
	}
}

func TestMaxPods(t *testing.T) {
	testkit.NewEC2(t)
	many := []string{"t3.micro_1"}
	for i := range 150 {
		many = append(many, fmt.Sprint("m5.large_", i))
	}
	for _, c := range []struct {
		types            []string
		prefixes, custom bool
		want             string
	}{
		{[]string{"m5.large"}, false, false, "29 map[cpu:70m ephemeral-storage:1Gi memory:574Mi]"},
		{[]string{"m5.large"}, false, true, "20 map[cpu:70m ephemeral-storage:1Gi memory:475Mi]"},
		{[]string{"m5.large"}, true, false, "110 map[cpu:70m ephemeral-storage:1Gi memory:1465Mi]"},
		{[]string{"m4.large"}, true, false, "20 map[cpu:70m ephemeral-storage:1Gi memory:475Mi]"},
		{[]string{"m5.8xlarge"}, true, false, "250 map[cpu:150m ephemeral-storage:1Gi memory:3005Mi]"},
		{[]string{"p5.48xlarge"}, false, false, "100 map[cpu:550m ephemeral-storage:1Gi memory:1355Mi]"},
		{[]string{"m5.8xlarge", "t3.micro", "m5.large", "m5.large"}, false, false, "4 map[cpu:150m ephemeral-storage:1Gi memory:299Mi]"},
		{many, false, false, "4 map[cpu:70m ephemeral-storage:1Gi memory:299Mi]"},
	} {
		limit, reserved, err := client(ec2.Options{}).MaxPods(t.Context(), c.types, c.prefixes, c.custom)
		if got := fmt.Sprint(limit, reserved); err != nil || got != c.want {
			t.Errorf("%v gives %s, %v", c.types, got, err)
		}
	}
	_, _, err := client(ec2.Options{}).MaxPods(t.Context(), []string{"m5.huge"}, false, false)
	testkit.Contains(t, fmt.Sprint(err), "InvalidInstanceType")
}
