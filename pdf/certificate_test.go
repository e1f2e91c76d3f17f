package pdf_test

import (
	"fmt"
	"image"
	"image/color"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"vidimus/evidence"
	"vidimus/pdf/flow"
)

func scribble(t *testing.T) []byte {
	picture := image.NewNRGBA(image.Rect(0, 0, 600, 200))
	for step := 0.0; step < 50; step += 0.004 {
		for thickness := range 4 {
			picture.Set(int(50+10*step+22*math.Cos(step)), 100+thickness+int((65-step)*math.Sin(step)), color.Black)
		}
	}
	return encodePNG(t, picture)
}

// threeSigners is a certificate of completion as signing services fill it.
func threeSigners(t *testing.T) *evidence.Document {
	const at = "2026-12-14T15:02:11Z"
	var facts, parties, events list
	for i := range 8 {
		facts = append(facts, members{"label": fmt.Sprint("Fact ", i), "value": strings.Repeat("Agreement ", 1+i%3)})
	}
	for _, name := range []string{"Ann", "Ben", "Cleo"} {
		own := list{
			members{"label": "Email", "value": strings.ToLower(name) + ".example@northwestern-logistics.example.com"},
			members{"label": "Security level", "value": "Email, SMS one-time code"},
			members{"label": "Signature adoption", "value": "Drawn on device"},
			members{"label": "IP address", "value": "2001:0db8:85a3:0000:0000:8a2e:0370:7334"},
		}
		for _, step := range []string{"Sent", "Viewed", "Disclosure accepted", "Signed"} {
			own = append(own, members{"label": step, "time": at})
			events = append(events, members{"at": at, "actor": name, "action": step, "detail": "IP 198.51.100.7"})
		}
		own = append(own, members{"label": "Device", "value": "Mozilla/5.0 (iPhone; CPU iPhone OS 18_1 like Mac OS X) AppleWebKit/605.1.15 " +
			"(KHTML, like Gecko) Version/18.1 Mobile/15E148 Safari/604.1"})
		parties = append(parties, members{"name": name, "role": "Signer", "facts": own, "image": members{"content": scribble(t), "alt": "Signature of " + name}})
	}
	return document(t, members{
		"title": "Certificate of completion", "reference": "envelope-4821", "paper": "Letter", "facts": facts, "events": events,
		"parties":  append(parties, members{"name": "Legal", "role": "Receives a copy", "facts": list{members{"label": "Email", "value": "legal@example.com"}}}),
		"files":    list{members{"name": "agreement.pdf", "media_type": "application/pdf", "content": []byte("x")}},
		"sections": list{members{"heading": "Disclosure", "text": strings.Repeat("You may ask for a paper copy at any time.\n", 7) + "End"}},
	})
}

func TestThreeSignersTakeThreePagesWithOneOnTheFirst(t *testing.T) {
	file := draw(t, threeSigners(t), brandedIssue(t))
	pages := pageTexts(t, file)
	assert.LessOrEqual(t, len(pages), 3)
	assert.Regexp(t, `Ann Signer .* Email ann.example@\S+ Security level .* Safari/604.1`, pages[0])
	for _, text := range pages {
		assert.Contains(t, text, "Reference envelope-4821")
	}
	second := wordBoxes(t, file)[1]
	assert.Less(t, second.find(t, "Files").Top-second.find(t, "Legal").Top, 70.0, "a copy takes a line or two")
}

func TestTheServicesBlockNamesTheSealerAndStaysInTheTopFifth(t *testing.T) {
	file := draw(t, threeSigners(t), brandedIssue(t))
	assert.Contains(t, pageTexts(t, file)[0], "Sealed by Example Seal Submitted by example-sign")
	first := wordBoxes(t, file)[0]
	assert.Less(t, first.find(t, "Certificate").Top, first.Height/5)
}

func TestALongReferenceKeepsToOneLineOfTheFooter(t *testing.T) {
	reference := "first\nsecond " + strings.Repeat("W", 300) + " last"
	file := draw(t, document(t, members{"title": "T", "reference": reference}), plainIssue)
	assert.Regexp(t, `last .*Reference first second W+…`, allText(t, file))
	requireTidy(t, wordBoxes(t, file)[0], 1)
}

func TestAPartyLongerThanAPageKeepsEachValueBesideItsLabel(t *testing.T) {
	var facts list
	for i := range 150 {
		facts = append(facts, members{"label": fmt.Sprintf("label%d;", i), "value": fmt.Sprintf("value%d;", i) + strings.Repeat("\nmore", i%4)})
	}
	var found int
	for i, page := range wordBoxes(t, draw(t, document(t, members{"title": "T", "parties": list{members{"name": "Ann", "facts": facts}}}), plainIssue)) {
		requireTidy(t, page, i+1)
		for _, w := range page.Words {
			if number, ok := strings.CutPrefix(w.Text, "label"); ok {
				assert.InDelta(t, w.Bottom, page.find(t, "value"+number).Bottom, 1)
				found++
			}
		}
	}
	assert.Equal(t, len(facts), found)
}

func TestNoBlockLeavesAThirdOfAPageEmpty(t *testing.T) {
	tall := func(lines int) string { return strings.Repeat("line\n", lines-1) + "line" }
	party := func(facts, lines int) members {
		var own list
		for range facts {
			own = append(own, members{"label": "Label", "value": tall(lines)})
		}
		return members{"name": "Name", "facts": own}
	}
	for name, block := range map[string]members{
		"cards": {"parties": list{party(4, 8), party(4, 8)}},
		"rows":  {"parties": list{party(30, 1), party(12, 3)}},
		"table": {"sections": list{members{"heading": "H", "table": members{"columns": list{"A"}, "rows": list{list{tall(6)}, list{tall(6)}, list{tall(10)}}}}}},
	} {
		for lines := 6; lines < 30; lines += 3 {
			block["title"], block["summary"] = "T", tall(lines)
			pages := wordBoxes(t, draw(t, document(t, block), plainIssue))
			for i, page := range pages[:len(pages)-1] {
				var lowest float64
				for _, w := range page.Words {
					if w.Text == "line" {
						lowest = max(lowest, w.Bottom)
					}
				}
				require.Less(t, page.Height-flow.BottomMargin-lowest, page.Height/3, "%s after %d lines, page %d", name, lines, i+1)
			}
		}
	}
}
