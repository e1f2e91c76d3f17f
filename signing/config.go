package signing

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"vidimus/signing/identity"
	"vidimus/signing/internal/tsa"
)

// Config says who seals, and at what level.
type Config struct {
	DataDir   string // holds the identity, unless Key is given, and the PINs that a token has refused
	MayCreate bool   // a self-issued identity is made in DataDir if there is none

	Key             string // a file, or the URI of a key on a token or in a cloud
	Cert            string
	KeyPasswordFile string

	TSAs      []string // URLs of timestamp servers, in order of preference
	TSAPolicy string   // the OID of the policy that timestamps must have; by default each server chooses
	Level     Level    // by default B-B, or B-T when there is a TSA
}

// Validate returns an error if the settings contradict each other. It reads no file.
func (c Config) Validate() error {
	level := c.level()
	switch {
	case !slices.Contains(levels, level):
		return fmt.Errorf("--level is %q, but must be B-B, B-T, B-LT or B-LTA", level)
	case level.includes(LevelT) && len(c.TSAs) == 0:
		return fmt.Errorf("--level %s needs a timestamp server: give --tsa URL", level)
	case c.TSAPolicy != "" && len(c.TSAs) == 0:
		return errors.New("--tsa-policy needs a timestamp server: give --tsa URL")
	case c.Key == "" && c.Cert != "":
		return errors.New("--cert needs its --key")
	case c.Key == "" && c.DataDir == "":
		return errors.New("sealing needs an identity: give --data or --key")
	}
	_, err := tsa.New(c.TSAs, c.TSAPolicy)
	return err
}

func (c Config) level() Level {
	if len(c.TSAs) > 0 {
		return cmp.Or(c.Level, LevelT)
	}
	return cmp.Or(c.Level, LevelB)
}

func (c Config) createIdentity() error {
	if c.Key != "" || !c.MayCreate {
		return nil
	}
	if err := identity.Folder(c.DataDir).Create(""); err != nil && !errors.Is(err, identity.ErrExists) {
		return fmt.Errorf("making a signing identity: %w", err)
	}
	return nil
}

func (c Config) loadIdentity() (*identity.Identity, error) {
	if c.Key == "" {
		return identity.Folder(c.DataDir).Load(c.KeyPasswordFile)
	}
	return identity.Load(c.source())
}

func (c Config) source() identity.Source {
	return identity.Source{Key: c.Key, Cert: c.Cert, PasswordFile: c.KeyPasswordFile, DataDir: c.DataDir}
}
