package typeset

import (
	"strings"

	"github.com/go-text/typesetting/font"
	ot "github.com/go-text/typesetting/font/opentype"
	"github.com/go-text/typesetting/harfbuzz"
	"github.com/go-text/typesetting/language"

	"vidimus/pdf/typeset/fonts"
)

// Past the first, a shaper forgets its words. Past the others, it forgets everything.
const (
	maxWordClusters = 16 << 10
	maxRemembered   = 24 << 10
	maxVoices       = 256
)

// voice is everything but a word's text that decides how it is shaped.
type voice struct {
	face     *fonts.Face
	script   language.Script
	language language.Language
	rtl      bool
}

// mainVoice has no language and one script, so that a plain word looks the same wherever it stands.
func mainVoice(face *fonts.Face) voice { return voice{face: face, script: language.Latin} }

// Latin letters stay apart: a record is read character by character.
var withoutLigatures = []harfbuzz.Feature{
	{Tag: ot.MustNewTag("liga"), Start: harfbuzz.FeatureGlobalStart, End: harfbuzz.FeatureGlobalEnd},
}

// shaper is HarfBuzz with a memory. Each session has its own, so nothing is locked. The zero shaper is ready.
type shaper struct {
	buffer   *harfbuzz.Buffer // holds a plan for each lexicon
	fonts    map[*font.Font]*harfbuzz.Font
	lexicons map[voice]*lexicon
	latest   *lexicon

	wordClusters []cluster // of all the lexicons' words
	remembered   int       // the clusters of their characters and shapes
	key          []byte
}

// lexicon is what has been shaped in one voice. New words never stop coming, but they are made of the same few
// shapes, so those outlast them. So do single characters, which are the words of East Asian text.
type lexicon struct {
	voice
	font       *harfbuzz.Font
	words      map[string][]cluster
	characters map[rune][]cluster
	shapes     map[string][]cluster // by appendShapeKey
}

// shape returns the clusters of a word, in the order of its text. They are valid until the next call.
func (s *shaper) shape(text string, runes []rune, v voice) []cluster {
	l := s.lexiconOf(v)
	if len(runes) == 1 {
		clusters, known := l.characters[runes[0]]
		if !known {
			clusters = s.appendClusters(nil, s.run(runes, v), text, l)
			l.characters[runes[0]] = clusters
			s.remembered += len(clusters)
		}
		return clusters
	}
	if clusters, known := l.words[text]; known {
		return clusters
	}
	if len(s.wordClusters) > maxWordClusters {
		s.forgetWords()
	}
	start := len(s.wordClusters)
	s.wordClusters = s.appendClusters(s.wordClusters, s.run(runes, v), text, l)
	if l.words == nil {
		l.words = map[string][]cluster{}
	}
	l.words[strings.Clone(text)] = s.wordClusters[start:]
	return s.wordClusters[start:]
}

func (s *shaper) forgetWords() {
	for _, l := range s.lexicons {
		l.words = nil
	}
	s.wordClusters = s.wordClusters[:0]
}

// lexiconOf gives the same lexicon until something more has been remembered.
func (s *shaper) lexiconOf(v voice) *lexicon {
	if s.latest == nil || s.latest.voice != v {
		s.latest = s.lexicons[v]
	}
	if s.buffer == nil || s.remembered > maxRemembered || s.latest == nil && len(s.lexicons) == maxVoices {
		*s = shaper{buffer: harfbuzz.NewBuffer(), fonts: s.fonts, lexicons: map[voice]*lexicon{}}
	}
	if s.latest == nil {
		s.latest = &lexicon{voice: v, font: s.fontOf(v.face), characters: map[rune][]cluster{}, shapes: map[string][]cluster{}}
		s.lexicons[v] = s.latest
	}
	return s.latest
}

// run returns a buffer that is valid until the next call.
func (s *shaper) run(runes []rune, v voice) *harfbuzz.Buffer {
	l := s.lexiconOf(v)
	b := s.buffer
	b.Clear()
	b.Flags = harfbuzz.RemoveDefaultIgnorables
	b.Props = harfbuzz.SegmentProperties{Script: v.script, Language: v.language, Direction: harfbuzz.LeftToRight}
	if v.rtl {
		b.Props.Direction = harfbuzz.RightToLeft
	}
	var features []harfbuzz.Feature
	if v.script == language.Latin {
		features = withoutLigatures
	}
	b.AddRunes(runes, 0, len(runes))
	b.Shape(l.font, features)
	return b
}

func (s *shaper) fontOf(face *fonts.Face) *harfbuzz.Font {
	if s.fonts == nil {
		s.fonts = map[*font.Font]*harfbuzz.Font{}
	}
	if s.fonts[face.Shaping] == nil {
		s.fonts[face.Shaping] = harfbuzz.NewFont(font.NewFace(face.Shaping))
	}
	return s.fonts[face.Shaping]
}
