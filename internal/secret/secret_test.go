package secret_test

import (
	"testing"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/certs"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/secret"
	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/testkit"
)

func TestWhatAFileHolds(t *testing.T) {
	for content, want := range map[string]bool{
		"-----BEGIN OPENSSH PRIVATE KEY-----\n":                       true,
		`{"private_key": "-----BEGIN PRIVATE KEY-----\nabc"}`:         true,
		"Acquire::http::Proxy \"http://u:p@proxy.test:3128\";":        true,
		"proxy=http://u:a/b#c@proxy.test":                             true,
		`{"auths": {"a.test": {"auth": "dTpw"}}}`:                     true,
		"[default]\naws_secret_access_key = abc\n":                    true,
		"machine a.test\n  login u\n  password p\n":                   true,
		"DB_PASSWORD=abc\r\n":                                         true,
		"users:\n- user:\n    token: abc\n":                           true,
		"[host.'https://a.test'.header]\nAuthorization = ['Basic a']": true,
		"//registry.test/:_authToken=abc":                             true,

		certs.SampleCA:                                 false,
		"PasswordAuthentication no\n":                  false,
		"password    required    pam_unix.so\n":        false,
		"auth        sufficient  pam_unix.so\n":        false,
		"passwd: files systemd\n":                      false,
		"password_file: /etc/a\nauth:\n  enabled: a\n": false,
		"TOKEN=$(curl http://169.254.169.254/token)":   false,
		"curl http://u:${PASSWORD}@a.test":             false,
		"git clone ssh://git@a.test/b":                 false,
		"# password = example\nrequire_auth: true\n":   false,
		`{"auth": false, "token": ""}`:                 false,
	} {
		testkit.Equal(t, content, secret.IsIn(content), want)
	}
}

func TestWhatANameSays(t *testing.T) {
	for name, want := range map[string]bool{
		"AWS_SECRET_ACCESS_KEY": true, "API_TOKEN": true, "Authorization": true, "X-Api-Key": true,
		"AWS_WEB_IDENTITY_TOKEN_FILE": false, "AWS_ACCESS_KEY_ID": false, "GOMAXPROCS": false,
	} {
		testkit.Equal(t, name, secret.IsName(name), want)
	}
}
