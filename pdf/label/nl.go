package label

var dutch = Labels{
	Seal:          "Verzegeld bewijs",
	EvidenceID:    "Bewijs-ID",
	SealedAt:      "Tijdstip van verzegeling",
	SubmittedBy:   "Ingediend door",
	SealedBy:      "Verzegeld door",
	IssuedOffline: "Offline uitgegeven",
	Proves: "Het digitale zegel op dit bestand bewijst wie alles onder dit blok heeft ingediend, en wanneer, en dat er sindsdien niets is gewijzigd. " +
		"Het bewijst niet dat het ingediende waar is.",
	ProvesOffline: "Dit bestand is offline uitgegeven en is niet bij de dienst geregistreerd. " +
		"Het digitale zegel bewijst wie alles onder dit blok heeft verzegeld, en wanneer, en dat er sindsdien niets is gewijzigd. " +
		"Het bewijst niet dat de inhoud waar is.",
	OwnClock:    "Het tijdstip van verzegeling berust alleen op de verklaring van de uitgever.",
	Timestamped: "Een tijdstempelautoriteit bevestigt het tijdstip.",
	Verify:      "Controleer dit bestand op",

	SubmittedPages:     "Ingediende pagina’s",
	SubmittedPagesNote: "De pagina’s met deze nummers zijn ingediend. Niets daarop is een verklaring van de dienst.",
	Exhibit:            "Bijlage {number}",
	CameSigned:         "Dit bestand was al ondertekend. De handtekeningen zijn te controleren in het origineel, dat is ingesloten als {name}.",

	Preview:     "Voorbeeld",
	NotEvidence: "Geen bewijs",
	PreviewNote: "Dit is een voorbeeld. Het heeft geen zegel, de dienst bewaart het niet en het bewijst niets.",

	QRCode:       "QR-code van het adres waar dit bestand kan worden gecontroleerd",
	Logo:         "Logo",
	EvidenceJSON: "Het ingediende document in machineleesbare vorm",

	Reference:     "Kenmerk",
	EarliestEvent: "Eerste gebeurtenis",
	LatestEvent:   "Laatste gebeurtenis",

	Facts:    "Feiten",
	Parties:  "Partijen",
	Files:    "Bestanden",
	Checks:   "Controles",
	Timeline: "Tijdlijn",

	File:   "Bestand",
	Size:   "Grootte in bytes",
	Check:  "Controle",
	Result: "Resultaat",
	Detail: "Details",
	Time:   "Tijdstip",
	Event:  "Gebeurtenis",
	Actor:  "Door",
	Row:    "Rij",

	Passed:   "Geslaagd",
	Failed:   "Niet geslaagd",
	Unknown:  "Onbekend",
	Yes:      "Ja",
	No:       "Nee",
	Embedded: "Ingesloten in deze PDF",

	NotApplicable: "Niet van toepassing",

	SubmittedImage: "Ingediende afbeelding",
	ReducedImage:   "Ingediende afbeelding, verkleind ten opzichte van het origineel",
	ImagePart:      "Deel {part} van {parts}",
	Columns:        "Kolommen {first} tot en met {last} van {total}",
	Data: "Er zijn meer gegevens ingediend. " +
		"Ze worden hier niet getoond, maar zijn ingesloten en verzegeld in evidence.json.",
	Page: "Pagina {page} van {pages}",
}
