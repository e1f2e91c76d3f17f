package service

import (
	"log/slog"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"vidimus/signing/signingtest"
)

func TestTLSFilesArePickedUpOnceBothAreReplaced(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		live, next := signingtest.Credential{}.Issue("First", nil).Write(t.TempDir()), t.TempDir()
		signingtest.Credential{}.Issue("Second", nil).Write(next)
		config, err := loadTLS(live.Cert, live.Key, slog.New(slog.DiscardHandler))
		require.NoError(t, err)
		for _, step := range [][2]string{{live.Key, "First"}, {live.Cert, "Second"}} {
			require.NoError(t, os.Remove(step[0]))
			require.NoError(t, os.Symlink(filepath.Join(next, filepath.Base(step[0])), step[0]))
			time.Sleep(certificateRefresh)
			served, err := config.GetCertificate(nil)
			require.NoError(t, err)
			require.Equal(t, step[1], served.Leaf.Subject.CommonName)
		}
	})
}
