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
	script        language.Script
}

// The families that are chosen by name.
var (
	Sans  = twoWeights("NotoSans")
	Mono  = oneWeight("NotoSansMono")
	Emoji = oneWeight("NotoEmoji")

	Simplified  = withoutBold("NotoSansSC")
	Traditional = withoutBold("NotoSansTC")
	Japanese    = withoutBold("NotoSansJP")
	Korean      = withoutBold("NotoSansKR")
)

// Symbols are the families for characters of no script, best first.
var Symbols = []*Family{oneWeight("NotoSansMath"), Emoji, oneWeight("NotoSansSymbols"), symbols2}

var symbols2 = oneWeight("NotoSansSymbols2")

// Scripts are the families of the widely written scripts, but for those of Sans and of East Asia.
var Scripts = []*Family{
	forScript(language.Arabic, "NotoSansArabic"),
	forScript(language.Armenian, "NotoSansArmenian"),
	forScript(language.Devanagari, "NotoSansDevanagari"),
	forScript(language.Bengali, "NotoSansBengali"),
	forScript(language.Ethiopic, "NotoSansEthiopic"),
	forScript(language.Georgian, "NotoSansGeorgian"),
	forScript(language.Gujarati, "NotoSansGujarati"),
	forScript(language.Gurmukhi, "NotoSansGurmukhi"),
	forScript(language.Hebrew, "NotoSansHebrew"),
	forScript(language.Kannada, "NotoSansKannada"),
	forScript(language.Thai, "NotoSansThai"),
	forScript(language.Khmer, "NotoSansKhmer"),
	forScript(language.Lao, "NotoSansLao"),
	forScript(language.Malayalam, "NotoSansMalayalam"),
	forScript(language.Meetei_Mayek, "NotoSansMeeteiMayek"),
	forScript(language.Myanmar, "NotoSansMyanmar"),
	forScript(language.Ol_Chiki, "NotoSansOlChiki"),
	forScript(language.Oriya, "NotoSansOriya"),
	forScript(language.Sinhala, "NotoSansSinhala"),
	forScript(language.Tamil, "NotoSansTamil"),
	forScript(language.Telugu, "NotoSansTelugu"),
	forScript(language.Thaana, "NotoSansThaana"),
}

// ForScript returns the family that was made for script, or nil.
func ForScript(script language.Script) *Family {
	for _, family := range Scripts {
		if family.script == script {
			return family
		}
	}
	return rareScripts[script]
}

func forScript(script language.Script, name string) *Family {
	family := twoWeights(name)
	family.script = script
	return family
}

func twoWeights(name string) *Family {
	return &Family{Regular: builtin(name + "-Regular"), Bold: builtin(name + "-Bold")}
}

func oneWeight(name string) *Family {
	face := builtin(name + "-Regular")
	return &Family{Regular: face, Bold: face}
}

func withoutBold(name string) *Family { return emboldened(builtin(name + "-Regular")) }

// emboldened makes a family whose bold is its regular, drawn heavier.
func emboldened(regular func() *Face) *Family {
	return &Family{Regular: regular, Bold: sync.OnceValue(func() *Face {
		bold := *regular()
		bold.Embolden = true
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
