package main

import (
	"encoding/csv"
	"encoding/json/v2"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/api/wire"
)

func TestAfterARestoreTheLogBringsBackErasuresAndHolds(t *testing.T) {
	t.Parallel()
	data, backup := t.TempDir(), filepath.Join(t.TempDir(), "backup")
	account := addClient(t, data)
	caller := startFront(t, "--data", data, "--log-level", "error").as(account)
	issue := func(key string) string {
		return decode[wire.Answer](t, caller.issue(key, []byte(`{"title": "Consent"}`)), http.StatusCreated).Results[0].ID
	}
	change := func(method, path string) {
		require.Equal(t, http.StatusNoContent, caller.do(method, wire.PathEvidence+"/"+path, nil).status)
	}
	erased, held, released := issue("erased"), issue("held"), issue("released")
	change(http.MethodPut, erased+"/hold")
	change(http.MethodPut, released+"/hold")
	mustRun(t, "backup", backup, "--data", data)
	change(http.MethodDelete, erased+"/hold")
	change(http.MethodDelete, erased)
	change(http.MethodPut, held+"/hold")
	change(http.MethodDelete, released+"/hold")
	change(http.MethodDelete, issue("later"))
	erasedAt := decode[wire.Result](t, caller.get(wire.PathEvidence+"/"+erased), http.StatusOK).ErasedAt
	caller.Kill()

	log := filepath.Join(t.TempDir(), "log")
	require.NoError(t, os.WriteFile(log, []byte(caller.Log()), 0o600))
	changes := fmt.Sprintf("erase %s\nhold %s\nrelease %s\nEvidence in the log: 4. ", erased, held, released)
	assert.Equal(t, changes+"To change: 3. Not in this record: 1.\n", string(mustRun(t, "reapply", log, "--data", backup, "--dry-run")))
	assert.Equal(t, changes+"Changed: 3. Not in this record: 1.\n", string(mustRun(t, "reapply", log, "--data", backup)))
	assert.Contains(t, string(mustRun(t, "reapply", log, "--data", backup)), "Changed: 0.")

	caller = startFront(t, "--data", backup).as(account)
	restored := decode[wire.Page](t, caller.get(wire.PathEvidence), http.StatusOK).Items
	assert.Equal(t, []any{false, true, erasedAt}, []any{restored[0].Held, restored[1].Held, restored[2].ErasedAt})
	require.Eventually(t, func() bool { return strings.Contains(caller.Log(), "expiry waits a day") }, time.Minute, 10*time.Millisecond,
		"however young the backup is")

	// What was done since the restore is never undone by an older line, and a hold that came too late is told.
	change(http.MethodPut, released+"/hold")
	change(http.MethodDelete, held+"/hold")
	change(http.MethodDelete, held)
	output, err := exec.Command("vidimus", "reapply", log, "--data", backup).CombinedOutput()
	require.Error(t, err)
	assert.Contains(t, string(output), "cannot hold "+held+": it has been erased since")
	assert.True(t, decode[wire.Result](t, caller.get(wire.PathEvidence+"/"+released), http.StatusOK).Held)
}

func TestInvoicesAddUpToTheChargesAndARevokedCredentialEnds(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	own := addClient(t, data)
	mustRun(t, "client", "set", "shop", "--price", "7", "--data", data)
	var further clientView
	require.NoError(t, json.Unmarshal(mustRun(t, "client", "key", "add", "shop", "--scope", "issue", "--json", "--data", data), &further))
	front := startFront(t, "--data", data)
	callers := []apiCaller{front.as(own), front.as(further)}
	document := []byte(`{"title": "Consent", "reference": "r"}`)
	for n, caller := range callers {
		require.Equal(t, http.StatusCreated, caller.issue(fmt.Sprint(n), document).status)
	}
	mustRun(t, "client", "key", "revoke", "shop", further.ClientID, "--data", data)
	assert.Equal(t, http.StatusUnauthorized, callers[1].issue("revoked", document).status)

	invoice := func(since, until int) []string {
		day := func(days int) string { return time.Now().UTC().AddDate(0, 0, days).Format(time.DateOnly) }
		output := mustRun(t, "client", "list", "--since", day(since), "--until", day(until), "--csv", "--data", data)
		rows, err := csv.NewReader(strings.NewReader(string(output))).ReadAll()
		require.NoError(t, err)
		require.Len(t, rows, 2)
		return rows[1]
	}
	assert.Equal(t, wire.Totals{Documents: 2, Cached: 1, Charged: 14}, callers[0].totals())
	assert.Equal(t, []string{"shop", own.ClientID, "2", "1", "14"}, invoice(-1, 0))
	assert.Equal(t, []string{"shop", own.ClientID, "0", "0", "0"}, invoice(-30, -2))
}
