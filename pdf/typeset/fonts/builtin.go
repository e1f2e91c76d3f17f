package fonts

import (
	"bytes"
	"embed"
	"fmt"
	"sync"

	ot "github.com/go-text/typesetting/font/opentype"
	"github.com/go-text/typesetting/language"
	"github.com/klauspost/compress/zstd"
)

// scripts/fetch-fonts says where the files come from. Their licences are in the folder beside them.
//
//go:embed files
var files embed.FS

// Family is a typeface in two weights. A built-in face is unpacked when it is first asked for.
type Family struct {
	Regular, Bold func() *Face
}

// The families that are chosen by name.
var (
	Sans  = twoWeights("NotoSans")
	Mono  = oneWeight("NotoSansMono")
	Emoji = oneWeight("NotoEmoji")

	Simplified  = thickened(builtin("NotoSansSC-Regular"))
	Traditional = thickened(builtin("NotoSansTC-Regular"))
	Japanese    = thickened(builtin("NotoSansJP-Regular"))
	Korean      = thickened(builtin("NotoSansKR-Regular"))
)

// Symbols are the families for characters of no script, best first.
var Symbols = []*Family{oneWeight("NotoSansMath"), Emoji, oneWeight("NotoSansSymbols"), oneWeight("NotoSansSymbols2")}

// Scripts gives the family made for each script but those of Sans and of East Asia.
var Scripts = []struct {
	Script language.Script
	Family *Family
}{
	{language.Arabic, twoWeights("NotoSansArabic")},
	{language.Armenian, twoWeights("NotoSansArmenian")},
	{language.Devanagari, twoWeights("NotoSansDevanagari")},
	{language.Bengali, twoWeights("NotoSansBengali")},
	{language.Ethiopic, twoWeights("NotoSansEthiopic")},
	{language.Georgian, twoWeights("NotoSansGeorgian")},
	{language.Gujarati, twoWeights("NotoSansGujarati")},
	{language.Gurmukhi, twoWeights("NotoSansGurmukhi")},
	{language.Hebrew, twoWeights("NotoSansHebrew")},
	{language.Kannada, twoWeights("NotoSansKannada")},
	{language.Thai, twoWeights("NotoSansThai")},
	{language.Khmer, twoWeights("NotoSansKhmer")},
	{language.Lao, twoWeights("NotoSansLao")},
	{language.Malayalam, twoWeights("NotoSansMalayalam")},
	{language.Meetei_Mayek, twoWeights("NotoSansMeeteiMayek")},
	{language.Myanmar, twoWeights("NotoSansMyanmar")},
	{language.Ol_Chiki, twoWeights("NotoSansOlChiki")},
	{language.Oriya, twoWeights("NotoSansOriya")},
	{language.Sinhala, twoWeights("NotoSansSinhala")},
	{language.Tamil, twoWeights("NotoSansTamil")},
	{language.Telugu, twoWeights("NotoSansTelugu")},
	{language.Thaana, twoWeights("NotoSansThaana")},
}

func twoWeights(name string) *Family {
	return &Family{Regular: builtin(name + "-Regular"), Bold: builtin(name + "-Bold")}
}

func oneWeight(name string) *Family {
	face := builtin(name + "-Regular")
	return &Family{Regular: face, Bold: face}
}

// thickened makes a family whose bold is its regular, drawn heavier.
func thickened(regular func() *Face) *Family {
	return &Family{Regular: regular, Bold: sync.OnceValue(func() *Face {
		bold := *regular()
		bold.Thicken = true
		return &bold
	})}
}

func builtin(name string) func() *Face {
	return sync.OnceValue(func() *Face {
		face, err := unpack(name)
		if err != nil {
			panic(fmt.Sprintf("the built-in font %s is damaged: %v", name, err))
		}
		return face
	})
}

func unpack(name string) (*Face, error) {
	packed, err := files.ReadFile("files/" + name + ".ttf.zst")
	if err != nil {
		return nil, err
	}
	content, err := zstd.DecodeTo(nil, packed)
	if err != nil {
		return nil, err
	}
	file, err := ot.NewLoader(bytes.NewReader(content))
	if err != nil {
		return nil, err
	}
	return readFace(file)
}
