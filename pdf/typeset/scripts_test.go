package typeset

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

// These have a line in each widely written script, and in some rarer ones. No page mixes directions,
// which poppler only guesses at.
var leftToRightLines = []string{
	"AVATAR office To Wójcik, İbrahim Çağlayan (a\\b) <i>&amp;</i> [x]",
	"Nguyễn Thị Hồng Nhung, Nguye\u0302\u0303n Thi\u0323\u0301",
	"Ελένη Παπαδοπούλου, Ἀθῆναι",
	"Съешь ещё этих мягких булок, Ґанок, Қазақстан",
	"Արամ Խաչատրյան",
	"ნინო ბერიძე",
	"श्रीमती लक्ष्मी त्रिपाठी, हिन्दी कीर्ति।",
	"राष्ट्रीय स्त्री कार्त्स्न्य संस्कृति स्वास्थ्य",
	"শ্রাবন্তী চট্টোপাধ্যায়",
	"ਗੁਰਪ੍ਰੀਤ ਸਿੰਘ",
	"કૃષ્ણ ત્રિવેદી",
	"ଶ୍ରୀକାନ୍ତ ମିଶ୍ର",
	"கார்த்திக் சுப்பிரமணியன் கொடு",
	"శ్రీనివాస్ రెడ్డి",
	"ಶ್ರೀಕೃಷ್ಣ ಮೂರ್ತಿ",
	"ശ്രീകുമാർ കൃഷ്ണൻ",
	"ශ්\u200Dරී ලංකාව",
	"ꯃꯤꯇꯩ ᱥᱟᱱᱛᱟᱲᱤ",
	"สมศักดิ์ น้ำทิพย์ ที่ปู่",
	"ສະບາຍດີ ភាសាខ្មែរ မြန်မာနိုင်ငံ",
	"བཀྲ་ཤིས་བདེ་ལེགས། བསྒྲུབས",
	"ⵜⴰⵎⴰⵣⵉⵖⵜ ᐃᓄᒃᑎᑐᑦ ᏣᎳᎩ ꕙꔤ ꆈꌠꉙ ⠃⠗⠁",
	"ꦧꦱꦗꦮ ᨲᩫ᩠ᩅᨾᩮᩬᩥᨦ 𑄌𑄋𑄴𑄟𑄳𑄦",
	"ᠮᠣᠩᠭᠣᠯ ᠬᠠᠷ\u180Eᠠ᠃",
	"ኃይሌ ገብረሥላሴ",
	"张伟 確認並簽署，直骨。",
	"𠮷田 さくら 葛\U000E0100城 ｶﾀｶﾅ",
	"김민준 \u1112\u1161\u11AB",
	"👍 ✅ 🎉 👩\u200D👩\u200D👧 👍🏽 ❤\uFE0F 🇮🇹 1\uFE0F\u20E3 🏴\U000E0067\U000E0062\U000E0073\U000E0063\U000E0074\U000E007F",
	"Signs € £ ₹ ₽ ≤ → № ✓ ★ ½ ™ ฿ ₪ ① 𝐀",
}

// Poppler takes a comma for part of a number and moves it, so these have none.
var rightToLeftLines = []string{
	"محمد عبد الله الفارسي السلام لا",
	"مُحَمَّدٌ الموقّع",
	"بِسْمِ اللَّهِ الرَّحْمَٰنِ الَّذِي إِلَّا شُكْرًا",
	"בְּרֵאשִׁית בָּרָא אֱלֹהִים הַשָּׁמַיִם וַיֹּאמֶר חַיִּים",
	"علی\u200Cرضا محمدی",
	"ٹیپو سلطان ہے",
	"נועה כהן שָׁלוֹם",
	"ދިވެހިރާއްޖެ",
	"ܠܫܢܐ ܣܘܪܝܝܐ",
	"ߒߞߏ ߞߊ߲",
}

func TestEveryScriptIsDrawnAndCopiedAsSent(t *testing.T) {
	for style := range styleCount {
		for _, lines := range [][]string{leftToRightLines, rightToLeftLines} {
			s := begin(t, "en")
			assert.Equal(t, lines, copyOut(t, writePage(t, s, style, lines...)))
			assert.Empty(t, s.Warnings())
		}
	}
}
