package label

var traditionalChinese = Labels{
	Seal:          "已簽章的證據",
	EvidenceID:    "證據編號",
	SealedAt:      "簽章時間",
	SubmittedBy:   "提交方",
	SealedBy:      "簽章方",
	IssuedOffline: "離線簽發",
	Proves:        "本檔案的電子簽章證明本欄以下的全部內容由誰於何時提交，且此後未作任何更改。它不證明所提交的內容屬實。",
	ProvesOffline: "本檔案為離線簽發，本服務沒有其紀錄。其電子簽章證明本欄以下的全部內容由誰於何時簽章，且此後未作任何更改。它不證明內容屬實。",
	OwnClock:      "簽章時間僅以簽發方自己的聲明為依據。",
	Timestamped:   "該時間由時間戳記機構證明。",
	Verify:        "驗證本檔案請前往",

	SubmittedPages:     "提交的頁面",
	SubmittedPagesNote: "下列頁碼的頁面由提交方提供，其中任何內容均非本服務的聲明。",
	Exhibit:            "附件 {number}",
	CameSigned:         "此檔案提交時已有簽章。可在內嵌的原始檔 {name} 中驗證其簽章。",

	Preview:     "預覽",
	NotEvidence: "不作為證據",
	PreviewNote: "這是預覽。它沒有印章，服務不保留其記錄，也不能證明任何事項。",

	QRCode:       "本檔案驗證網址的 QR 碼",
	Logo:         "標誌",
	EvidenceJSON: "所提交文件的機器可讀版本",

	Reference:     "參考編號",
	EarliestEvent: "最早事件",
	LatestEvent:   "最晚事件",

	Facts:    "事實",
	Parties:  "當事方",
	Files:    "檔案",
	Checks:   "查核",
	Timeline: "時間軸",

	File:   "檔案",
	Size:   "大小（位元組）",
	Check:  "查核項目",
	Result: "結果",
	Detail: "詳情",
	Time:   "時間",
	Event:  "事件",
	Actor:  "操作方",
	Row:    "列",

	Passed:   "通過",
	Failed:   "未通過",
	Unknown:  "未知",
	Yes:      "是",
	No:       "否",
	Embedded: "已嵌入本 PDF",

	NotApplicable: "不適用",

	SubmittedImage: "提交的影像",
	ReducedImage:   "提交的影像（已由原圖壓縮）",
	ImagePart:      "第 {part} 部分，共 {parts} 部分",
	Columns:        "第 {first} 至 {last} 欄，共 {total} 欄",
	Data:           "另有其他資料一併提交。這些資料未在此顯示，但已嵌入 evidence.json 並一同簽章。",
	Page:           "第 {page} 頁，共 {pages} 頁",
}
