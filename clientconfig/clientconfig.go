// Package clientconfig holds the rules for a client's name and settings, wherever they are entered.
package clientconfig

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"vidimus/pdf"
	"vidimus/store"
)

const (
	maxNameLength = 100
	maxLogoBytes  = 1 << 20 // it is embedded in every PDF
	maxDays       = 365_000
	maxNumber     = 1_000_000_000 // far above any real limit or price, and no sum of charges can overflow
)

// LogoCost is about how long Normalize takes on a large logo.
const LogoCost = 100 * time.Millisecond

// FieldError says what is wrong with one setting.
type FieldError struct {
	Field string // as JSON spells it, such as "display_name"
	Err   error
}

func (e *FieldError) Error() string { return e.Field + ": " + e.Err.Error() }

// CheckName checks the name of a client, of a brand or of a credential.
func CheckName(name string) error {
	if name == "" || name != strings.TrimSpace(name) {
		return errors.New("the name must not be empty, or begin or end with a space")
	}
	_, err := cleanName(name)
	return err
}

// Normalize returns the settings as they are stored, or a *FieldError.
func Normalize(s store.Settings) (store.Settings, error) {
	err := cmp.Or(
		apply("standard", &s.Standard, checkNumber),
		apply("evidence", &s.Evidence, checkNumber),
		apply("price", &s.Price, checkNumber),
		apply("keep_days", &s.KeepDays, checkDays),
		apply("erase_after_days", &s.EraseAfterDays, checkDays),
		apply("webhook", &s.WebhookURL, checkWebhook),
		apply("display_name", &s.DisplayName, cleanName),
		apply("color", &s.Color, cleanColor),
		apply("logo", &s.Logo, checkLogo),
	)
	return s, err
}

// apply passes a setting through its rule, if it is given.
func apply[T any](field string, setting **T, rule func(T) (T, error)) error {
	if *setting == nil {
		return nil
	}
	value, err := rule(**setting)
	if err != nil {
		return &FieldError{field, err}
	}
	*setting = &value
	return nil
}

func checkNumber[T int | int64](number T) (T, error) {
	if number < 0 || number > maxNumber {
		return 0, fmt.Errorf("give a number from 0 to %d", maxNumber)
	}
	return number, nil
}

func checkDays(days int) (int, error) {
	if days < 0 || days > maxDays {
		return 0, fmt.Errorf("give a number of days from 1 to %d, or 0 for none", maxDays)
	}
	return days, nil
}

func cleanName(name string) (string, error) {
	name = strings.TrimSpace(name)
	if !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl) || utf8.RuneCountInString(name) > maxNameLength {
		return "", fmt.Errorf("the name must be one line of at most %d characters, in UTF-8", maxNameLength)
	}
	return name, nil
}

func cleanColor(text string) (string, error) {
	hex := strings.TrimPrefix(strings.ToLower(strings.TrimSpace(text)), "#")
	switch {
	case text == "":
		return "", nil
	case !regexp.MustCompile(`^([0-9a-f]{3}){1,2}$`).MatchString(hex):
		return "", fmt.Errorf("%q is not a colour: write it as '#1f4e79'", text)
	case len(hex) == 3:
		hex = string([]byte{hex[0], hex[0], hex[1], hex[1], hex[2], hex[2]})
	}
	return "#" + hex, nil
}

func checkLogo(logo []byte) ([]byte, error) {
	if len(logo) > maxLogoBytes {
		return nil, fmt.Errorf("the logo has %d bytes, and the limit is 1 MiB: scale it down", len(logo))
	}
	return logo, pdf.Brand{Logo: logo}.Validate()
}

func checkWebhook(text string) (_ string, err error) {
	if text != "" {
		_, err = ParseWebURL(text)
	}
	return text, err
}

// ParseWebURL takes an absolute http or https URL.
func ParseWebURL(text string) (*url.URL, error) {
	address, err := url.Parse(text)
	if err != nil || address.Scheme != "http" && address.Scheme != "https" || address.Hostname() == "" {
		return nil, errors.New("it takes a whole URL, such as https://example.com/path")
	}
	return address, nil
}
