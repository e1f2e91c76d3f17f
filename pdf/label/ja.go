package label

var japanese = Labels{
	Seal:          "電子シール付き証跡",
	EvidenceID:    "証跡 ID",
	SealedAt:      "シール付与日時",
	SubmittedBy:   "提出者",
	SealedBy:      "シール付与者",
	IssuedOffline: "オフライン発行",
	Proves: "このファイルの電子シールは、この欄より下のすべての内容を誰がいつ提出したか、およびその後変更されていないことを証明します。" +
		"提出された内容が真実であることを証明するものではありません。",
	ProvesOffline: "このファイルはオフラインで発行されたもので、サービスには記録がありません。" +
		"電子シールは、この欄より下のすべての内容に誰がいつシールを付与したか、およびその後変更されていないことを証明します。" +
		"内容が真実であることを証明するものではありません。",
	OwnClock:    "シール付与日時は発行者自身の申告によるものです。",
	Timestamped: "日時はタイムスタンプ局が証明しています。",
	Verify:      "このファイルの検証先：",

	SubmittedPages:     "提出されたページ",
	SubmittedPagesNote: "以下の番号のページは提出されたものです。その記載内容は本サービスによる表明ではありません。",
	Exhibit:            "別紙 {number}",
	CameSigned:         "このファイルは署名済みで提出されました。署名は、{name} として埋め込まれた原本で検証できます。",

	Preview:     "プレビュー",
	NotEvidence: "証拠ではありません",
	PreviewNote: "これはプレビューです。電子シールはなく、サービスにも記録されず、何も証明しません。",

	QRCode:       "このファイルを検証できるアドレスの QR コード",
	Logo:         "ロゴ",
	EvidenceJSON: "提出された文書（機械可読形式）",

	Reference:     "参照番号",
	EarliestEvent: "最初のイベント",
	LatestEvent:   "最後のイベント",

	Facts:    "事実",
	Parties:  "当事者",
	Files:    "ファイル",
	Checks:   "確認事項",
	Timeline: "経過",

	File:   "ファイル",
	Size:   "サイズ（バイト）",
	Check:  "確認項目",
	Result: "結果",
	Detail: "詳細",
	Time:   "日時",
	Event:  "イベント",
	Actor:  "実行者",
	Row:    "行",

	Passed:   "合格",
	Failed:   "不合格",
	Unknown:  "不明",
	Yes:      "はい",
	No:       "いいえ",
	Embedded: "この PDF に埋め込み済み",

	NotApplicable: "該当なし",

	SubmittedImage: "提出された画像",
	ReducedImage:   "提出された画像（原本を縮小）",
	ImagePart:      "分割 {part} / {parts}",
	Columns:        "全 {total} 列中 {first}～{last} 列",
	Data:           "このほかにもデータが提出されています。ここには表示されませんが、evidence.json に埋め込まれ、シールの対象になっています。",
	Page:           "{page} / {pages} ページ",
}
