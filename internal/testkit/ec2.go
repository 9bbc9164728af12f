package testkit

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"testing"
)

// EC2 is a fake of the two EC2 calls that the provider makes, and of AssumeRole. It gives one
// instance type to a page. It has the launch template lt-1, named base, in versions 1 to 3, of which 2 is the default.
type EC2 struct {
	URL string

	mu sync.Mutex
	// faults are the error codes for the next requests. "hang" answers nothing, and "page N" an empty page with that token.
	faults   []string
	requests []url.Values
	keys     []string
}

// NewEC2 starts the fake on loopback, and gives the test credentials that lead nowhere else.
func NewEC2(t *testing.T) *EC2 {
	t.Helper()
	fake := &EC2{}
	server := httptest.NewServer(fake)
	t.Cleanup(server.Close)
	fake.URL = server.URL
	for name, text := range map[string]string{
		"AWS_ACCESS_KEY_ID": "KEY", "AWS_SECRET_ACCESS_KEY": "secret", "AWS_REGION": "us-west-2", "AWS_EC2_METADATA_DISABLED": "true", "AWS_ENDPOINT_URL": server.URL,
		"AWS_CONFIG_FILE": "/dev/null", "AWS_SHARED_CREDENTIALS_FILE": "/dev/null", "AWS_PROFILE": "", "AWS_DEFAULT_REGION": "", "AWS_SESSION_TOKEN": "",
		"AWS_WEB_IDENTITY_TOKEN_FILE": "", "AWS_CONTAINER_CREDENTIALS_FULL_URI": "", "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI": "",
	} {
		t.Setenv(name, text)
	}
	return fake
}

// Fail makes the next requests fail, one for each code.
func (f *EC2) Fail(codes ...string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.faults = codes
}

// Seen returns the requests so far, and the access key of each.
func (f *EC2) Seen() (requests []url.Values, keys []string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.requests, f.keys
}

// Each has its hypervisor, CPUs, interfaces in all and on the default card, and addresses for each interface.
var instanceTypes = map[string]string{
	"t3.micro": "nitro 2 2 2 2", "m5.large": "nitro 2 3 3 10", "m4.large": "xen 2 2 2 10", "m5.8xlarge": "nitro 32 8 8 30", "p5.48xlarge": "nitro 192 64 2 50",
}

func (f *EC2) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	_ = r.ParseForm() // a bad form matches nothing below
	_, key, _ := strings.Cut(r.Header.Get("Authorization"), "Credential=")
	key, _, _ = strings.Cut(key, "/")
	f.mu.Lock()
	f.requests, f.keys = append(f.requests, r.Form), append(f.keys, key)
	var fault string
	if len(f.faults) > 0 {
		fault, f.faults = f.faults[0], f.faults[1:]
	}
	f.mu.Unlock()
	action, body := r.Form.Get("Action"), ""
	switch {
	case fault == "hang":
		<-r.Context().Done()
	case strings.HasPrefix(fault, "page "):
		body, fault = "<nextToken>"+strings.TrimPrefix(fault, "page ")+"</nextToken>", ""
	case fault == "":
		body, fault = answer(action, r.Form)
	}
	if fault != "" {
		w.WriteHeader(http.StatusBadRequest)
		body = "<Error><Code>" + fault + "</Code><Message>It says no.</Message></Error>"
		if action != "AssumeRole" {
			body = "<Errors>" + body + "</Errors>"
		}
		action = ""
	}
	_, _ = fmt.Fprintf(w, "<%sResponse>%s</%[1]sResponse>", action, body)
}

func describeTypes(form url.Values) (body, fault string) {
	page, _ := strconv.Atoi(form.Get("NextToken"))
	name := form.Get(fmt.Sprint("InstanceType.", page+1))
	facts := strings.Fields(instanceTypes[strings.TrimRight(name, "_0123456789")])
	if len(facts) == 0 || form.Has("InstanceType.101") {
		return "", "InvalidInstanceType"
	}
	if form.Has(fmt.Sprint("InstanceType.", page+2)) {
		body = fmt.Sprintf("<nextToken>%d</nextToken>", page+1)
	}
	return body + fmt.Sprintf(`<instanceTypeSet><item><instanceType>%s</instanceType><hypervisor>%s</hypervisor><vCpuInfo><defaultVCpus>%s</defaultVCpus></vCpuInfo>
<networkInfo><maximumNetworkInterfaces>%s</maximumNetworkInterfaces><defaultNetworkCardIndex>0</defaultNetworkCardIndex>
<networkCards><item><networkCardIndex>0</networkCardIndex><maximumNetworkInterfaces>%s</maximumNetworkInterfaces></item></networkCards>
<ipv4AddressesPerInterface>%s</ipv4AddressesPerInterface></networkInfo></item></instanceTypeSet>`, name, facts[0], facts[1], facts[2], facts[3], facts[4]), ""
}

func describeVersions(form url.Values) (body, fault string) {
	version := map[string]string{"$Latest": "3", "$Default": "2", "1": "1", "2": "2", "3": "3"}[form.Get("LaunchTemplateVersion.1")]
	switch {
	case form.Has("LaunchTemplateId") && form.Get("LaunchTemplateId") != "lt-1":
		return "", "InvalidLaunchTemplateId.NotFound"
	case form.Has("LaunchTemplateName") && form.Get("LaunchTemplateName") != "base":
		return "", "InvalidLaunchTemplateName.NotFoundException"
	case version == "":
		return "", "InvalidLaunchTemplateId.VersionNotFound"
	case !form.Has("NextToken"): // EC2 may send an empty page first
		return "<nextToken>1</nextToken>", ""
	case version != "1":
		body = "<imageId>ami-" + version + "</imageId><userData>IyEvYmluL3NoCg==</userData>"
	}
	return "<launchTemplateVersionSet><item><launchTemplateId>lt-1</launchTemplateId><launchTemplateName>base</launchTemplateName><versionNumber>" +
		version + "</versionNumber><launchTemplateData>" + body + "</launchTemplateData></item></launchTemplateVersionSet>", ""
}

func answer(action string, form url.Values) (body, fault string) {
	switch action {
	case "AssumeRole":
		return "<AssumeRoleResult><Credentials><AccessKeyId>ROLE</AccessKeyId><SecretAccessKey>s</SecretAccessKey><SessionToken>t</SessionToken><Expiration>2099-01-01T00:00:00Z</Expiration></Credentials></AssumeRoleResult>", ""
	case "DescribeInstanceTypes":
		return describeTypes(form)
	}
	return describeVersions(form)
}
