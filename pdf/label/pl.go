package label

var polish = Labels{
	Seal:          "Dowód opatrzony pieczęcią",
	EvidenceID:    "Identyfikator dowodu",
	SealedAt:      "Czas złożenia pieczęci",
	SubmittedBy:   "Przekazany przez",
	SealedBy:      "Opieczętowany przez",
	IssuedOffline: "Wystawiony offline",
	Proves: "Pieczęć elektroniczna na tym pliku potwierdza, kto i kiedy przekazał wszystko, co znajduje się poniżej tego bloku, oraz że od tego czasu nic się nie zmieniło. " +
		"Nie potwierdza, że przekazane informacje są prawdziwe.",
	ProvesOffline: "Ten plik wystawiono offline i w usłudze nie ma o nim zapisu. " +
		"Jego pieczęć elektroniczna potwierdza, kto i kiedy opatrzył pieczęcią wszystko, co znajduje się poniżej tego bloku, oraz że od tego czasu nic się nie zmieniło. " +
		"Nie potwierdza, że treść jest prawdziwa.",
	OwnClock:    "Czas złożenia pieczęci opiera się wyłącznie na oświadczeniu wystawcy.",
	Timestamped: "Czas poświadcza urząd znakowania czasem.",
	Verify:      "Sprawdź ten plik pod adresem",

	SubmittedPages:     "Przekazane strony",
	SubmittedPagesNote: "Strony o tych numerach zostały przekazane. Nic, co zawierają, nie jest oświadczeniem usługi.",
	Exhibit:            "Załącznik {number}",
	CameSigned:         "Ten plik był już podpisany. Jego podpisy można sprawdzić w oryginale, osadzonym jako {name}.",

	Preview:     "Podgląd",
	NotEvidence: "To nie jest dowód",
	PreviewNote: "To jest podgląd. Nie ma pieczęci, usługa go nie przechowuje i niczego on nie dowodzi.",

	QRCode:       "Kod QR adresu, pod którym można sprawdzić ten plik",
	Logo:         "Logo",
	EvidenceJSON: "Przekazany dokument w postaci do odczytu maszynowego",

	Reference:     "Numer referencyjny",
	EarliestEvent: "Najwcześniejsze zdarzenie",
	LatestEvent:   "Najpóźniejsze zdarzenie",

	Facts:    "Fakty",
	Parties:  "Strony",
	Files:    "Pliki",
	Checks:   "Kontrole",
	Timeline: "Przebieg zdarzeń",

	File:   "Plik",
	Size:   "Rozmiar w bajtach",
	Check:  "Kontrola",
	Result: "Wynik",
	Detail: "Szczegóły",
	Time:   "Czas",
	Event:  "Zdarzenie",
	Actor:  "Uczestnik",
	Row:    "Wiersz",

	Passed:   "Zaliczona",
	Failed:   "Niezaliczona",
	Unknown:  "Nieznany",
	Yes:      "Tak",
	No:       "Nie",
	Embedded: "Osadzony w tym pliku PDF",

	NotApplicable: "Nie dotyczy",

	SubmittedImage: "Przekazany obraz",
	ReducedImage:   "Przekazany obraz, zmniejszony względem oryginału",
	ImagePart:      "Część {part} z {parts}",
	Columns:        "Kolumny {first}–{last} z {total}",
	Data: "Przekazano także inne dane. " +
		"Nie są tu pokazane, ale zostały osadzone i opatrzone pieczęcią w pliku evidence.json.",
	Page: "Strona {page} z {pages}",
}
