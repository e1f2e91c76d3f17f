package typeset

// A session that has held more than this gives up its buffers when it ends, so one huge document is not paid for ever.
const (
	keptGlyphs  = 1 << 17
	keptSymbols = 1 << 12
)

// Session sets the text of one document. It is for one goroutine at a time.
type Session struct {
	library     *Library
	locale      locale
	glyphs      []glyph
	codes       encoding
	substituted substitutions

	chunk     chunk
	shaper    shaper
	reordered []glyph
	embedder  embedder
}

func (s *Session) reset(language string) {
	if s.locale.tag != language || s.locale.han == nil {
		s.locale = newLocale(language)
	}
	s.glyphs = s.glyphs[:0]
	s.codes.reset()
	s.substituted = substitutions{}
}

// End hands the session back to its library. It, its texts and its lines may not be used afterwards.
func (s *Session) End() {
	if cap(s.glyphs) > keptGlyphs {
		s.glyphs, s.reordered = nil, nil
	}
	if len(s.codes.slots) > keptSymbols {
		s.codes = encoding{}
	}
	s.library.keepIdle(s)
}

// Mark is a moment in a session: the number of glyphs that it holds.
type Mark int

// Mark returns the present moment, for Release.
func (s *Session) Mark() Mark { return Mark(len(s.glyphs)) }

// Release frees the texts shaped since mark, and their lines. What was drawn of them stays valid.
func (s *Session) Release(mark Mark) { s.glyphs = s.glyphs[:mark] }
