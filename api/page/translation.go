package page

import (
	"embed"
	"encoding/json/v2"
	"fmt"
	"strings"
	"sync"

	"golang.org/x/text/language"

	"vidimus/pdf/label"
)

// Each file is named by its language's tag. All but the English one are model-translated.
//
//go:embed texts/*.json
var textFiles embed.FS

// A translation is the pages' wording in one of the PDF's languages.
type translation struct {
	Tag    string
	Labels *label.Labels // so that the page names a fact as the PDF does
	texts  map[string]string
}

var translations = sync.OnceValue(func() (all []*translation) {
	files, _ := textFiles.ReadDir("texts") // it is embedded
	for _, file := range files {
		t := &translation{Tag: strings.TrimSuffix(file.Name(), ".json")}
		t.Labels, _ = label.For(language.MustParse(t.Tag))
		source, _ := textFiles.ReadFile("texts/" + file.Name())
		if err := json.Unmarshal(source, &t.texts); err != nil {
			panic(err)
		}
		all = append(all, t)
	}
	return all
})

// translationFor returns the first language of those lists, each like Accept-Language, that a PDF could have, or English.
func translationFor(lists ...string) *translation {
	for _, list := range lists {
		tags, _, _ := language.ParseAcceptLanguage(list) // an unreadable list asks for nothing
		for _, tag := range tags {
			labels, spoken := label.For(tag)
			for _, t := range translations() {
				if spoken && t.Labels == labels {
					return t
				}
			}
		}
	}
	return translationFor("en")
}

// T returns a text. The further arguments are names in {braces} and their values, in turn.
func (t *translation) T(key string, values ...string) (string, error) {
	text, known := t.texts[key]
	if !known {
		return "", fmt.Errorf("there is no text %q in %s", key, t.Tag)
	}
	return strings.NewReplacer(values...).Replace(text), nil
}

// Direction is the value of the attribute dir.
func (t *translation) Direction() string {
	if t.Tag == "ar" {
		return "rtl"
	}
	return "ltr"
}
