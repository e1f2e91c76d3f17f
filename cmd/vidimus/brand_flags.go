package main

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"vidimus/pdf"
	"vidimus/store"
)

const (
	maxNameLength = 100
	maxLogoBytes  = 1 << 20 // it is embedded in every PDF
)

// brandFlags say how a client appears on its evidence. An empty value removes a setting.
type brandFlags struct {
	DisplayName *string `placeholder:"TEXT" help:"The name at the head of the evidence."`
	Logo        *string `placeholder:"FILE" help:"A logo for the head of the evidence: PNG, JPEG, GIF or WebP, up to 1 MiB."`
	Color       *string `placeholder:"#RRGGBB" help:"The accent colour."`
}

// settings checks the flags that were given, and reads the logo.
func (b brandFlags) settings() (settings store.Settings, err error) {
	if b.DisplayName != nil {
		settings.DisplayName = new(strings.TrimSpace(*b.DisplayName))
		if err := checkName("--display-name", *settings.DisplayName); err != nil {
			return settings, err
		}
	}
	if b.Color != nil {
		if settings.Color, err = parseColor(*b.Color); err != nil {
			return settings, err
		}
	}
	if b.Logo != nil {
		settings.Logo, err = readLogo(*b.Logo)
	}
	return settings, err
}

func (b brandFlags) brand() (pdf.Brand, error) {
	settings, err := b.settings()
	return pdf.Brand{Name: orZero(settings.DisplayName), Logo: orZero(settings.Logo), Color: orZero(settings.Color)}, err
}

func orZero[T any](given *T) (value T) {
	if given != nil {
		value = *given
	}
	return value
}

func checkName(what, name string) error {
	if !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl) || utf8.RuneCountInString(name) > maxNameLength {
		return usageError{fmt.Errorf("%s must be one line of at most %d characters, in UTF-8", what, maxNameLength)}
	}
	return nil
}

func parseColor(text string) (*string, error) {
	if text == "" {
		return &text, nil
	}
	hex := strings.TrimPrefix(strings.ToLower(strings.TrimSpace(text)), "#")
	if !regexp.MustCompile(`^([0-9a-f]{3}){1,2}$`).MatchString(hex) {
		return nil, usageError{fmt.Errorf("--color %q is not a colour: write it as '#1f4e79'", text)}
	}
	if len(hex) == 3 {
		hex = string([]byte{hex[0], hex[0], hex[1], hex[1], hex[2], hex[2]})
	}
	return new("#" + hex), nil
}

func readLogo(path string) (*[]byte, error) {
	if path == "" {
		return new([]byte), nil
	}
	logo, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("--logo: %w", err)
	}
	if len(logo) > maxLogoBytes {
		return nil, fmt.Errorf("--logo %s has %d bytes, and the limit is 1 MiB: scale it down", path, len(logo))
	}
	if err := (pdf.Brand{Logo: logo}).Validate(); err != nil {
		return nil, fmt.Errorf("--logo %s: %w", path, err)
	}
	return &logo, nil
}
