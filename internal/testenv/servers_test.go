package testenv

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestPostgresKeepsCommitsAcrossKill(t *testing.T) {
	server := Postgres(t)
	require.NoError(t, execSQL(server.URL, "CREATE TABLE kept (n int)"))
	server.Kill()
	require.Error(t, execSQL(server.URL, "SELECT 1"))
	server.Start()
	require.NoError(t, execSQL(server.URL, "SELECT n FROM kept"))
}

func TestDatabasesAreSeparate(t *testing.T) {
	for range 2 {
		require.NoError(t, execSQL(Database(t), "CREATE TABLE own (n int)"))
	}
}
