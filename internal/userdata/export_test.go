package userdata

// NewReader is for the test of the phases.
var NewReader = newReader
