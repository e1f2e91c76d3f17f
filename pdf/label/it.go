package label

var italian = Labels{
	Seal:          "Evidenza sigillata",
	EvidenceID:    "ID dell’evidenza",
	SealedAt:      "Data e ora del sigillo",
	SubmittedBy:   "Presentata da",
	SealedBy:      "Sigillata da",
	IssuedOffline: "Emessa offline",
	Proves: "Il sigillo digitale di questo file prova chi ha presentato tutto ciò che segue questo riquadro, e quando, e che da allora nulla è cambiato. " +
		"Non prova che quanto presentato sia vero.",
	ProvesOffline: "Questo file è stato emesso offline e il servizio non ne conserva traccia. " +
		"Il suo sigillo digitale prova chi ha sigillato tutto ciò che segue questo riquadro, e quando, e che da allora nulla è cambiato. " +
		"Non prova che il contenuto sia vero.",
	OwnClock:    "L’ora del sigillo è attestata solo dall’emittente.",
	Timestamped: "Un’autorità di marcatura temporale attesta data e ora.",
	Verify:      "Verifica questo file su",

	SubmittedPages:     "Pagine presentate",
	SubmittedPagesNote: "Le pagine con questi numeri sono state presentate. Nulla di ciò che contengono è una dichiarazione del servizio.",
	Exhibit:            "Allegato {number}",
	CameSigned:         "Questo file era già firmato. Le sue firme si possono verificare nell’originale, incorporato come {name}.",

	Preview:     "Anteprima",
	NotEvidence: "Non è una prova",
	PreviewNote: "Questa è un’anteprima. Non ha sigillo, il servizio non ne conserva traccia e non prova nulla.",

	QRCode:       "Codice QR dell’indirizzo al quale si può verificare questo file",
	Logo:         "Logo",
	EvidenceJSON: "Il documento presentato, in formato leggibile dalle macchine",

	Reference:     "Riferimento",
	EarliestEvent: "Primo evento",
	LatestEvent:   "Ultimo evento",

	Facts:    "Fatti",
	Parties:  "Parti",
	Files:    "File",
	Checks:   "Controlli",
	Timeline: "Cronologia",

	File:   "File",
	Size:   "Dimensione in byte",
	Check:  "Controllo",
	Result: "Esito",
	Detail: "Dettaglio",
	Time:   "Data e ora",
	Event:  "Evento",
	Actor:  "Autore",
	Row:    "Riga",

	Passed:   "Superato",
	Failed:   "Non superato",
	Unknown:  "Sconosciuto",
	Yes:      "Sì",
	No:       "No",
	Embedded: "Incorporato in questo PDF",

	NotApplicable: "Non applicabile",

	SubmittedImage: "Immagine presentata",
	ReducedImage:   "Immagine presentata, ridotta rispetto all’originale",
	ImagePart:      "Parte {part} di {parts}",
	Columns:        "Colonne da {first} a {last} di {total}",
	Data: "Sono stati presentati ulteriori dati. " +
		"Non sono mostrati qui, ma sono incorporati e sigillati in evidence.json.",
	Page: "Pagina {page} di {pages}",
}
