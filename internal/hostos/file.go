package hostos

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Home is the folder on a Linux node for the provider's own scripts.
const Home = "/var/lib/nodeconfig"

// The modes of the files that the provider writes.
const (
	Public     = "0644"
	Private    = "0600"
	Executable = "0700"
)

// File is a file on the node.
type File struct {
	Path, Content, Mode string
	// IsStock marks a program of the provider's own, which nobody reviews in user data. An envelope may compress it.
	IsStock bool
}

// CleanMode writes an octal mode with four digits.
func CleanMode(text string) (string, bool) {
	mode, err := strconv.ParseUint(strings.TrimPrefix(text, "0o"), 8, 12)
	return fmt.Sprintf("%04o", mode), err == nil && len(text) >= 3
}

var windowsPath = regexp.MustCompile(`^[A-Za-z]:([\\/][^\\/<>:"|?*]+)+$`)

// CleanPath spells the absolute path of a file as the host does. If text is not one, fault says why.
func (o OS) CleanPath(text string) (clean, fault string) {
	isFolder := strings.HasSuffix(text, "/") || path.Clean(text) == "/"
	switch {
	case strings.ContainsFunc(text, unicode.IsControl) || len(text) > 4000:
		fault = "has a control character, or is too long for a path"
	case o.IsWindows && windowsPath.MatchString(text):
		return strings.ReplaceAll(text, "/", `\`), ""
	case o.IsWindows:
		fault = `is not a Windows path such as "C:\\ProgramData\\app.conf"`
	case !path.IsAbs(text) || isFolder:
		fault = "is not the absolute path of a file"
	}
	return path.Clean(text), fault
}

// FileIdentity is equal for two paths that name the same file, on a host of any kind.
func FileIdentity(name string) string {
	if windowsPath.MatchString(name) {
		return strings.ToLower(strings.ReplaceAll(name, "/", `\`))
	}
	return path.Clean(name)
}

// IsOwn reports whether a file is in the provider's own folder.
func IsOwn(file string) bool { return strings.HasPrefix(file, Home+"/") }

var usualMode = regexp.MustCompile(`^[4-7][04567][0456]$`)

// LacksItsZero reports whether a decimal number has the digits of a usual mode.
func LacksItsZero(decimal string) bool {
	isMeant := slices.Contains([]string{"456", "504", "505"}, decimal) // 0710, 0770 and 0771
	return usualMode.MatchString(decimal) && !isMeant
}
