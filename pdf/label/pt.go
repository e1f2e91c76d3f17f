package label

var portuguese = Labels{
	Seal:          "Evidência selada",
	EvidenceID:    "ID da evidência",
	SealedAt:      "Data e hora da selagem",
	SubmittedBy:   "Apresentada por",
	SealedBy:      "Selada por",
	IssuedOffline: "Emitida offline",
	Proves: "O selo digital deste arquivo prova quem apresentou tudo o que consta abaixo deste bloco, e quando, e que nada mudou desde então. " +
		"Não prova que o que foi apresentado seja verdadeiro.",
	ProvesOffline: "Este arquivo foi emitido offline e não consta do serviço. " +
		"O seu selo digital prova quem selou tudo o que consta abaixo deste bloco, e quando, e que nada mudou desde então. " +
		"Não prova que o conteúdo seja verdadeiro.",
	OwnClock:    "A hora da selagem baseia-se apenas na declaração do emissor.",
	Timestamped: "Uma autoridade de carimbo do tempo atesta a data e a hora.",
	Verify:      "Verifique este arquivo em",

	SubmittedPages:     "Páginas apresentadas",
	SubmittedPagesNote: "As páginas com estes números foram apresentadas. Nada do que contêm é uma declaração do serviço.",
	Exhibit:            "Anexo {number}",
	CameSigned:         "Este arquivo chegou assinado. As assinaturas podem ser verificadas no original, incorporado como {name}.",

	Preview:     "Pré-visualização",
	NotEvidence: "Não é prova",
	PreviewNote: "Esta é uma pré-visualização. Não tem selo, o serviço não a guarda e ela não prova nada.",

	QRCode:       "Código QR do endereço em que este arquivo pode ser verificado",
	Logo:         "Logotipo",
	EvidenceJSON: "O documento apresentado, em formato legível por máquina",

	Reference:     "Referência",
	EarliestEvent: "Primeiro evento",
	LatestEvent:   "Último evento",

	Facts:    "Fatos",
	Parties:  "Partes",
	Files:    "Arquivos",
	Checks:   "Verificações",
	Timeline: "Cronologia",

	File:   "Arquivo",
	Size:   "Tamanho em bytes",
	Check:  "Verificação",
	Result: "Resultado",
	Detail: "Detalhe",
	Time:   "Data e hora",
	Event:  "Evento",
	Actor:  "Autor",
	Row:    "Linha",

	Passed:   "Aprovada",
	Failed:   "Reprovada",
	Unknown:  "Desconhecido",
	Yes:      "Sim",
	No:       "Não",
	Embedded: "Incorporado neste PDF",

	NotApplicable: "Não aplicável",

	SubmittedImage: "Imagem apresentada",
	ReducedImage:   "Imagem apresentada, reduzida em relação ao original",
	ImagePart:      "Parte {part} de {parts}",
	Columns:        "Colunas {first} a {last} de {total}",
	Data: "Foram apresentados outros dados. " +
		"Não são mostrados aqui, mas estão incorporados e selados em evidence.json.",
	Page: "Página {page} de {pages}",
}
