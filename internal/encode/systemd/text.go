package systemd

func serviceLines(text string) Unit {
	u, _ := ParseAppended(Service, text)
	return u
}

// Variables is Unit.Variables for a text that starts in [Service].
func Variables(text string) []string { return serviceLines(text).Variables() }

// EnvironmentFiles is Unit.EnvironmentFiles for a text that starts in [Service].
func EnvironmentFiles(text string) []string { return serviceLines(text).EnvironmentFiles() }

// Command is Unit.Command for a text that starts in [Service].
func Command(text string) (args string, uses []string, ok bool) { return serviceLines(text).Command() }
