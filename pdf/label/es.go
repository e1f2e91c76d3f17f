package label

var spanish = Labels{
	Seal:          "Evidencia sellada",
	EvidenceID:    "ID de la evidencia",
	SealedAt:      "Fecha y hora del sellado",
	SubmittedBy:   "Presentada por",
	SealedBy:      "Sellada por",
	IssuedOffline: "Emitida sin conexión",
	Proves: "El sello digital de este archivo prueba quién presentó todo lo que figura bajo este bloque, y cuándo, y que nada ha cambiado desde entonces. " +
		"No prueba que lo presentado sea cierto.",
	ProvesOffline: "Este archivo se emitió sin conexión y el servicio no tiene constancia de él. " +
		"Su sello digital prueba quién selló todo lo que figura bajo este bloque, y cuándo, y que nada ha cambiado desde entonces. " +
		"No prueba que el contenido sea cierto.",
	OwnClock:    "La hora del sellado se basa solo en la declaración del emisor.",
	Timestamped: "Una autoridad de sellado de tiempo acredita la fecha y la hora.",
	Verify:      "Verifique este archivo en",

	SubmittedPages:     "Páginas presentadas",
	SubmittedPagesNote: "Las páginas con estos números fueron presentadas. Nada de lo que contienen es una declaración del servicio.",
	Exhibit:            "Anexo {number}",
	CameSigned:         "Este archivo llegó firmado. Sus firmas pueden comprobarse en el original, incrustado como {name}.",

	Preview:     "Vista previa",
	NotEvidence: "No es una prueba",
	PreviewNote: "Esta es una vista previa. No lleva sello, el servicio no la registra y no prueba nada.",

	QRCode:       "Código QR de la dirección en la que se puede verificar este archivo",
	Logo:         "Logotipo",
	EvidenceJSON: "El documento presentado, en formato legible por máquina",

	Reference:     "Referencia",
	EarliestEvent: "Primer evento",
	LatestEvent:   "Último evento",

	Facts:    "Hechos",
	Parties:  "Partes",
	Files:    "Archivos",
	Checks:   "Comprobaciones",
	Timeline: "Cronología",

	File:   "Archivo",
	Size:   "Tamaño en bytes",
	Check:  "Comprobación",
	Result: "Resultado",
	Detail: "Detalle",
	Time:   "Fecha y hora",
	Event:  "Evento",
	Actor:  "Autor",
	Row:    "Fila",

	Passed:   "Superada",
	Failed:   "No superada",
	Unknown:  "Desconocido",
	Yes:      "Sí",
	No:       "No",
	Embedded: "Incrustado en este PDF",

	NotApplicable: "No aplicable",

	SubmittedImage: "Imagen presentada",
	ReducedImage:   "Imagen presentada, reducida respecto del original",
	ImagePart:      "Parte {part} de {parts}",
	Columns:        "Columnas {first} a {last} de {total}",
	Data:           "Se presentaron más datos. No se muestran aquí, pero están incrustados y sellados en evidence.json.",
	Page:           "Página {page} de {pages}",
}
