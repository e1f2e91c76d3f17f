package label

var french = Labels{
	Seal:          "Preuve scellée",
	EvidenceID:    "Identifiant de la preuve",
	SealedAt:      "Date et heure du scellement",
	SubmittedBy:   "Soumise par",
	SealedBy:      "Scellée par",
	IssuedOffline: "Émise hors ligne",
	Proves: "Le cachet électronique de ce fichier prouve qui a soumis tout ce qui figure sous ce bloc, à quel moment, et que rien n’a changé depuis. " +
		"Il ne prouve pas que les éléments soumis sont vrais.",
	ProvesOffline: "Ce fichier a été émis hors ligne et le service n’en a aucune trace. " +
		"Son cachet électronique prouve qui a scellé tout ce qui figure sous ce bloc, à quel moment, et que rien n’a changé depuis. " +
		"Il ne prouve pas que le contenu est vrai.",
	OwnClock:    "L’heure du scellement repose sur la seule déclaration de l’émetteur.",
	Timestamped: "Une autorité d’horodatage atteste la date et l’heure.",
	Verify:      "Vérifiez ce fichier sur",

	SubmittedPages:     "Pages soumises",
	SubmittedPagesNote: "Les pages portant ces numéros ont été soumises. Rien de ce qui y figure n’est une déclaration du service.",
	Exhibit:            "Pièce {number}",
	CameSigned:         "Ce fichier était déjà signé. Ses signatures peuvent être vérifiées dans l’original, intégré sous le nom {name}.",

	Preview:     "Aperçu",
	NotEvidence: "Sans valeur de preuve",
	PreviewNote: "Ceci est un aperçu. Il ne porte aucun sceau, le service n’en garde aucune trace et il ne prouve rien.",

	QRCode:       "Code QR de l’adresse à laquelle ce fichier peut être vérifié",
	Logo:         "Logo",
	EvidenceJSON: "Le document soumis, dans un format lisible par machine",

	Reference:     "Référence",
	EarliestEvent: "Premier événement",
	LatestEvent:   "Dernier événement",

	Facts:    "Faits",
	Parties:  "Parties",
	Files:    "Fichiers",
	Checks:   "Contrôles",
	Timeline: "Chronologie",

	File:   "Fichier",
	Size:   "Taille en octets",
	Check:  "Contrôle",
	Result: "Résultat",
	Detail: "Détail",
	Time:   "Date et heure",
	Event:  "Événement",
	Actor:  "Acteur",
	Row:    "Ligne",

	Passed:   "Réussi",
	Failed:   "Échoué",
	Unknown:  "Inconnu",
	Yes:      "Oui",
	No:       "Non",
	Embedded: "Intégré à ce PDF",

	NotApplicable: "Sans objet",

	SubmittedImage: "Image soumise",
	ReducedImage:   "Image soumise, réduite par rapport à l’original",
	ImagePart:      "Partie {part} sur {parts}",
	Columns:        "Colonnes {first} à {last} sur {total}",
	Data: "D’autres données ont été soumises. " +
		"Elles ne figurent pas ici, mais sont intégrées et scellées dans evidence.json.",
	Page: "Page {page} sur {pages}",
}
