package testenv

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// validateEach runs pyHanko's own command once for each file, in one interpreter.
const validateEach = `
import sys
from pyhanko.__main__ import launch
flags, files = sys.argv[1].split("\n"), sys.argv[2:]
for file in files:
    print("FILE", file, flush=True)
    sys.argv = ["pyhanko", "sign", "validate", "--pretty-print", *flags, file]
    try:
        launch()
    except SystemExit as end:
        print("STATUS", end.code, flush=True)
`

// CheckAllWithPyHanko is CheckWithPyHanko for many files, and pays only once for pyHanko's start.
func CheckAllWithPyHanko(t testing.TB, caFile string, files []string, flags ...string) error {
	t.Helper()
	script, err := os.ReadFile(Program(t, "pyhanko"))
	require.NoError(t, err)
	interpreter, _, _ := strings.Cut(strings.TrimPrefix(string(script), "#!"), "\n")
	flags = append([]string{"--trust", caFile, "--trust-replace"}, flags...)
	output, err := runValidator(interpreter, append([]string{"-c", validateEach, strings.Join(flags, "\n")}, files...)...)
	if err != nil {
		return err
	}
	reports := strings.Split(output, "FILE ")[1:]
	require.Len(t, reports, len(files))
	var refused []string
	for _, report := range reports {
		if !strings.Contains(report, "judged VALID") || strings.Contains(report, "judged INVALID") || !strings.Contains(report, "STATUS 0") {
			refused = append(refused, report)
		}
	}
	if refused != nil {
		return fmt.Errorf("pyhanko refused:\n%s", strings.Join(refused, "\n"))
	}
	return nil
}
