package provider

import (
	"errors"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/nodeconfig/terraform-provider-nodeconfig/internal/problem"
)

func diagnostic(p problem.Problem, detail string, at *tftypes.AttributePath) *tfprotov6.Diagnostic {
	d := &tfprotov6.Diagnostic{Severity: tfprotov6.DiagnosticSeverityError, Summary: p.Summary(), Detail: detail, Attribute: at}
	if p.Warning {
		d.Severity = tfprotov6.DiagnosticSeverityWarning
	}
	return d
}

func failure(summary, detail string) []*tfprotov6.Diagnostic {
	return []*tfprotov6.Diagnostic{{Severity: tfprotov6.DiagnosticSeverityError, Summary: summary, Detail: detail}}
}

func unreadable(err error) []*tfprotov6.Diagnostic {
	if errors.Is(err, errTooDeep) {
		p := tooDeep()[0]
		return []*tfprotov6.Diagnostic{diagnostic(p, p.Message(), nil)}
	}
	return failure("Unreadable request", err.Error())
}

func fault(detail string) []*tfprotov6.Diagnostic {
	return failure("Fault in the provider", "Please report this: "+detail)
}
