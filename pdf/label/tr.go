package label

var turkish = Labels{
	Seal:          "Mühürlü kanıt",
	EvidenceID:    "Kanıt kimliği",
	SealedAt:      "Mühürleme zamanı",
	SubmittedBy:   "Sunan",
	SealedBy:      "Mühürleyen",
	IssuedOffline: "Çevrimdışı düzenlendi",
	Proves: "Bu dosyadaki dijital mühür, bu bloğun altındaki her şeyi kimin ne zaman sunduğunu ve o zamandan beri hiçbir şeyin değişmediğini kanıtlar. " +
		"Sunulanların doğru olduğunu kanıtlamaz.",
	ProvesOffline: "Bu dosya çevrimdışı düzenlenmiştir ve hizmette kaydı yoktur. " +
		"Dijital mührü, bu bloğun altındaki her şeyi kimin ne zaman mühürlediğini ve o zamandan beri hiçbir şeyin değişmediğini kanıtlar. " +
		"İçeriğin doğru olduğunu kanıtlamaz.",
	OwnClock:    "Mühürleme zamanı yalnızca düzenleyenin beyanına dayanır.",
	Timestamped: "Zamanı bir zaman damgası makamı onaylar.",
	Verify:      "Bu dosyayı şu adreste doğrulayın:",

	SubmittedPages:     "Sunulan sayfalar",
	SubmittedPagesNote: "Bu numaralı sayfalar sunulmuştur. Üzerlerindeki hiçbir şey hizmetin beyanı değildir.",
	Exhibit:            "Ek {number}",
	CameSigned:         "Bu dosya imzalı olarak geldi. İmzaları, {name} adıyla gömülü olan özgün dosyada doğrulanabilir.",

	Preview:     "Önizleme",
	NotEvidence: "Kanıt değildir",
	PreviewNote: "Bu bir önizlemedir. Mührü yoktur, hizmet kaydını tutmaz ve hiçbir şeyi kanıtlamaz.",

	QRCode:       "Bu dosyanın doğrulanabileceği adresin QR kodu",
	Logo:         "Logo",
	EvidenceJSON: "Sunulan belgenin makinece okunabilir biçimi",

	Reference:     "Referans",
	EarliestEvent: "İlk olay",
	LatestEvent:   "Son olay",

	Facts:    "Bilgiler",
	Parties:  "Taraflar",
	Files:    "Dosyalar",
	Checks:   "Kontroller",
	Timeline: "Zaman çizelgesi",

	File:   "Dosya",
	Size:   "Boyut (bayt)",
	Check:  "Kontrol",
	Result: "Sonuç",
	Detail: "Ayrıntı",
	Time:   "Zaman",
	Event:  "Olay",
	Actor:  "İşlemi yapan",
	Row:    "Satır",

	Passed:   "Başarılı",
	Failed:   "Başarısız",
	Unknown:  "Bilinmiyor",
	Yes:      "Evet",
	No:       "Hayır",
	Embedded: "Bu PDF’ye gömülü",

	NotApplicable: "Uygulanamaz",

	SubmittedImage: "Sunulan görsel",
	ReducedImage:   "Sunulan görsel, aslından küçültülmüştür",
	ImagePart:      "Bölüm {part} / {parts}",
	Columns:        "Sütun {first}–{last} (toplam {total})",
	Data: "Başka veriler de sunulmuştur. " +
		"Bunlar burada gösterilmez, ancak evidence.json içinde gömülü ve mühürlüdür.",
	Page: "Sayfa {page} / {pages}",
}
