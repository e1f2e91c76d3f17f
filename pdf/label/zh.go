package label

var chinese = Labels{
	Seal:          "已签章的证据",
	EvidenceID:    "证据编号",
	SealedAt:      "签章时间",
	SubmittedBy:   "提交方",
	SealedBy:      "签章方",
	IssuedOffline: "离线签发",
	Proves:        "本文件的电子签章证明本栏以下的全部内容由谁于何时提交，且此后未作任何更改。它不证明所提交的内容属实。",
	ProvesOffline: "本文件为离线签发，本服务没有其记录。其电子签章证明本栏以下的全部内容由谁于何时签章，且此后未作任何更改。它不证明内容属实。",
	OwnClock:      "签章时间仅以签发方自己的声明为依据。",
	Timestamped:   "该时间由时间戳机构证明。",
	Verify:        "验证本文件请访问",

	SubmittedPages:     "提交的页面",
	SubmittedPagesNote: "下列页码的页面由提交方提供，其中任何内容均非本服务的声明。",
	Exhibit:            "附件 {number}",
	CameSigned:         "此文件提交时已有签名。可在嵌入的原件 {name} 中验证其签名。",

	Preview:     "预览",
	NotEvidence: "不作为证据",
	PreviewNote: "这是预览。它没有印章，服务不保留其记录，也不能证明任何事项。",

	QRCode:       "本文件验证网址的二维码",
	Logo:         "标志",
	EvidenceJSON: "所提交文档的机器可读版本",

	Reference:     "参考编号",
	EarliestEvent: "最早事件",
	LatestEvent:   "最晚事件",

	Facts:    "事实",
	Parties:  "当事方",
	Files:    "文件",
	Checks:   "核查",
	Timeline: "时间线",

	File:   "文件",
	Size:   "大小（字节）",
	Check:  "核查项",
	Result: "结果",
	Detail: "详情",
	Time:   "时间",
	Event:  "事件",
	Actor:  "操作方",
	Row:    "行",

	Passed:   "通过",
	Failed:   "未通过",
	Unknown:  "未知",
	Yes:      "是",
	No:       "否",
	Embedded: "已嵌入本 PDF",

	NotApplicable: "不适用",

	SubmittedImage: "提交的图像",
	ReducedImage:   "提交的图像（已由原图压缩）",
	ImagePart:      "第 {part} 部分，共 {parts} 部分",
	Columns:        "第 {first} 至 {last} 列，共 {total} 列",
	Data:           "另有其他数据一并提交。这些数据未在此显示，但已嵌入 evidence.json 并一同签章。",
	Page:           "第 {page} 页，共 {pages} 页",
}
