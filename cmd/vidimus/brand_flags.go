package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"vidimus/clientconfig"
	"vidimus/pdf"
	"vidimus/store"
)

// brandFlags say how a client appears on its evidence. An empty value removes a setting.
type brandFlags struct {
	DisplayName *string `placeholder:"TEXT" help:"The name at the head of the evidence."`
	Logo        *string `placeholder:"FILE" help:"A logo for the head of the evidence: PNG, JPEG, GIF, WebP, TIFF, BMP or SVG, up to 1 MiB."`
	Color       *string `placeholder:"#RRGGBB" help:"The accent colour."`
}

// addTo returns the settings with the brand's, all of them checked.
func (b brandFlags) addTo(settings store.Settings) (_ store.Settings, err error) {
	settings.DisplayName, settings.Color = b.DisplayName, b.Color
	if b.Logo != nil {
		if settings.Logo = new([]byte); *b.Logo != "" {
			if *settings.Logo, err = os.ReadFile(*b.Logo); err != nil {
				return settings, fmt.Errorf("--logo: %w", err)
			}
		}
	}
	settings, err = clientconfig.Normalize(settings)
	if invalid, ok := errors.AsType[*clientconfig.FieldError](err); ok {
		err = usageError{fmt.Errorf("--%s: %w", strings.ReplaceAll(invalid.Field, "_", "-"), invalid.Err)}
	}
	return settings, err
}

func (b brandFlags) brand() (pdf.Brand, error) {
	settings, err := b.addTo(store.Settings{})
	return pdf.Brand{Name: orZero(settings.DisplayName), Logo: orZero(settings.Logo), Color: orZero(settings.Color)}, err
}

func orZero[T any](given *T) (value T) {
	if given != nil {
		value = *given
	}
	return value
}
