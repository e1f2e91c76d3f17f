package label

var german = Labels{
	Seal:          "Versiegelter Nachweis",
	EvidenceID:    "Nachweis-ID",
	SealedAt:      "Zeitpunkt der Siegelung",
	SubmittedBy:   "Eingereicht von",
	SealedBy:      "Versiegelt von",
	IssuedOffline: "Offline ausgestellt",
	Proves: "Das digitale Siegel dieser Datei belegt, wer alles unterhalb dieses Blocks wann eingereicht hat und dass seitdem nichts verändert wurde. " +
		"Es belegt nicht, dass das Eingereichte wahr ist.",
	ProvesOffline: "Diese Datei wurde offline ausgestellt und ist beim Dienst nicht verzeichnet. " +
		"Ihr digitales Siegel belegt, wer alles unterhalb dieses Blocks wann gesiegelt hat und dass seitdem nichts verändert wurde. " +
		"Es belegt nicht, dass der Inhalt wahr ist.",
	OwnClock:    "Der Zeitpunkt der Siegelung beruht allein auf der Angabe des Ausstellers.",
	Timestamped: "Ein Zeitstempeldienst bestätigt den Zeitpunkt.",
	Verify:      "Diese Datei prüfen unter",

	SubmittedPages:     "Eingereichte Seiten",
	SubmittedPagesNote: "Die Seiten mit diesen Nummern wurden eingereicht. Nichts darauf ist eine Aussage des Dienstes.",
	Exhibit:            "Anlage {number}",
	CameSigned:         "Diese Datei war bereits signiert. Ihre Signaturen lassen sich im Original prüfen, das als {name} eingebettet ist.",

	Preview:     "Vorschau",
	NotEvidence: "Kein Nachweis",
	PreviewNote: "Dies ist eine Vorschau. Sie trägt kein Siegel, der Dienst speichert sie nicht, und sie beweist nichts.",

	QRCode:       "QR-Code der Adresse, unter der diese Datei geprüft werden kann",
	Logo:         "Logo",
	EvidenceJSON: "Das eingereichte Dokument in maschinenlesbarer Form",

	Reference:     "Referenz",
	EarliestEvent: "Frühestes Ereignis",
	LatestEvent:   "Spätestes Ereignis",

	Facts:    "Angaben",
	Parties:  "Beteiligte",
	Files:    "Dateien",
	Checks:   "Prüfungen",
	Timeline: "Verlauf",

	File:   "Datei",
	Size:   "Größe in Byte",
	Check:  "Prüfung",
	Result: "Ergebnis",
	Detail: "Details",
	Time:   "Zeitpunkt",
	Event:  "Ereignis",
	Actor:  "Akteur",
	Row:    "Zeile",

	Passed:   "Bestanden",
	Failed:   "Nicht bestanden",
	Unknown:  "Unbekannt",
	Yes:      "Ja",
	No:       "Nein",
	Embedded: "In dieses PDF eingebettet",

	NotApplicable: "Nicht zutreffend",

	SubmittedImage: "Eingereichtes Bild",
	ReducedImage:   "Eingereichtes Bild, gegenüber dem Original verkleinert",
	ImagePart:      "Teil {part} von {parts}",
	Columns:        "Spalten {first} bis {last} von {total}",
	Data: "Es wurden weitere Daten eingereicht. " +
		"Sie werden hier nicht angezeigt, sind aber in evidence.json eingebettet und versiegelt.",
	Page: "Seite {page} von {pages}",
}
