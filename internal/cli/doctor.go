package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/voxcast/voxcast/internal/diagnose/doctor"
	"github.com/voxcast/voxcast/internal/host/atomicfile"
	"github.com/voxcast/voxcast/internal/input"
	"github.com/voxcast/voxcast/internal/op"
)

// How a report starts, as text and as JSON.
const doctorTitle, doctorJSONStart = "Voxcast doctor report", `{"doctor_version":`

func (a *app) doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "doctor [REPORT]",
		Short: "Find out why a GPU is not used, and what to do about it",
		Long: "Report the system, the GPU runtime, the drivers, the devices and the settings, and what to do about each problem.\n" +
			"With REPORT, write that to a file, to attach to a bug report. It holds no user name, home folder or host name.",
		Example: "  voxcast doctor\n  voxcast doctor report.txt",
		Args: func(_ *cobra.Command, args []string) error {
			switch {
			case len(args) > 1:
				return fmt.Errorf("doctor takes one file, but got %q; put quotes around a name with spaces", args)
			case len(args) == 1 && args[0] == "":
				return errors.New("the report's name is empty; give a file name")
			}
			return nil
		},
		RunE: job(func(ctx context.Context, args []string) error {
			report, err := doctor.Examine(ctx, a.device)
			if err != nil {
				return err
			}
			if len(args) == 0 {
				return a.report(report, describeExamination(report))
			}
			if err := saveExamination(args[0], report); err != nil {
				return fmt.Errorf("%s: %w", args[0], err)
			}
			return a.report(report, describeProblems(report.Problems)+"\n\nWrote "+op.OneLine(args[0]))
		}),
	}
}

// saveExamination replaces no file but an earlier report, since `doctor scan.ply` may well mean to examine the scan.
func saveExamination(path string, report doctor.Report) error {
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() > 0 && !isExamination(path) {
		return errors.New("it exists and is not a report, so it is left alone; name a new file to write the report to")
	}
	return atomicfile.Write(path, func(w io.Writer) error {
		if input.HasExtension(path, ".json") {
			return json.NewEncoder(w).Encode(report)
		}
		_, err := fmt.Fprintln(w, describeExamination(report))
		return err
	})
}

func isExamination(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	start, _ := io.ReadAll(io.LimitReader(file, int64(len(doctorTitle)))) // what cannot be read is no report
	return file.Close() == nil && (string(start) == doctorTitle || strings.HasPrefix(string(start), doctorJSONStart))
}

func describeExamination(report doctor.Report) string {
	lines := []string{doctorTitle}
	for _, section := range report.Sections {
		lines = append(lines, "", section.Title)
		for _, fact := range section.Facts {
			lines = append(lines, fmt.Sprintf("  %-16s %s", fact.Name, op.OneLine(fact.Value)))
		}
	}
	return strings.Join(append(lines, "", describeProblems(report.Problems)), "\n")
}

func describeProblems(problems []doctor.Problem) string {
	if len(problems) == 0 {
		return "No problem was found. `voxcast selftest` checks that a device computes correctly."
	}
	lines := []string{op.Counted(len(problems), "problem")}
	for i, problem := range problems {
		lines = append(lines, fmt.Sprintf("  %d. %s", i+1, op.OneLine(problem.What)), "     "+problem.Remedy)
	}
	return strings.Join(lines, "\n")
}
