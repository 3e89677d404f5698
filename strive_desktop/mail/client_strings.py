"""The localised strings with which mail clients introduce quoted and forwarded messages."""

import re


def _split_terms(terms: str) -> list[str]:
    return [term.strip() for term in terms.split(",")]


def _build_alternation(terms: str) -> str:
    """Return a regex for any of the comma-separated `terms`. A space matches any whitespace."""
    return "|".join(re.escape(term).replace(r"\ ", r"\s+") for term in _split_terms(terms))


_LOCALIZED_FIELD_NAMES = {
    "from": """from, von, de, de la, da, van, fra, från, od, nadawca, mittente, expéditeur,
        expeditorul, lähettäjä, saatja, feladó, šalje, kimden, gönderen, от, от кого, отправитель,
        від, від кого, από, 发件人, 寄件者, 寄件人, 差出人, 送信元, 보낸 사람, 보낸사람, من, מאת,
        dari, từ, จาก""",
    "sent": """sent, gesendet, envoyé, enviado, enviado el, enviada, enviada em, inviato, verzonden,
        sendt, skickat, wysłano, odesláno, odoslané, lähetetty, elküldve, trimis, gönderildi,
        отправлено, надіслано, στάλθηκε, 发送时间, 寄件日期, 送信日時, 보낸 날짜, נשלח,
        تاريخ الإرسال, dikirim, đã gửi, ส่ง""",
    "date": """date, datum, fecha, data, dato, dată, dátum, päivämäärä, päiväys, tarih, дата, 日期,
        时间, 日付, 日時, 날짜, التاريخ, תאריך, ημερομηνία, tanggal, ngày, วันที่""",
    "to": """to, an, à, a, pour, para, aan, til, till, do, komu, pre, adresat, vastaanottaja,
        címzett, prima, către, destinatarul, kime, кому, προς, 收件人, 收件者, 宛先, 送信先,
        받는 사람, 받는사람, إلى, אל, kepada, đến, ถึง""",
    "cc": """cc, kopie, kopie (cc), kopi, kopia, kópia, kopio, copie à, dw, másolat, másolatot kap,
        bilgi, копия, копія, 抄送, 副本, 참조, κοιν., نسخة, עותק, สำเนา""",
    "subject": """subject, betreff, objet, sujet, asunto, assunto, oggetto, onderwerp, emne, ämne,
        temat, předmět, predmet, aihe, tárgy, naslov, subiect, subiectul, konu, тема, θέμα, 主题,
        主旨, 件名, 제목, الموضوع, נושא, subjek, chủ đề, ชื่อเรื่อง""",
    "reply": "reply-to, reply to, antwort an, répondre à, responder a, risposta",
    "bcc": "bcc",
    "sender": "sent by, sender",
    "importance": "importance, priority",
    "organization": "organization",
    "attachments": "attachments",
}
CANONICAL_FIELD_NAMES = {
    name: canonical_name
    for canonical_name, names in _LOCALIZED_FIELD_NAMES.items()
    for name in _split_terms(names)
}

# Stems, as they occur between dashes: "-------- Weitergeleitete Nachricht --------".
FORWARD_SEPARATOR_PATTERN = _build_alternation(
    """forwarded, weitergeleitet, transféré, transmis, reenviado, encaminhada, inoltrato,
    doorgestuurd, videresendt, vidarebefordrat, välitetty, edelleenlähetetty, przekazan,
    przesłana dalej, přeposlan, preposlan, továbbított, proslijeđen, redirecționat, iletil,
    перенаправлен, пересылаем, переслан, 转发, 轉寄, 転送, 전달"""
)
ORIGINAL_SEPARATOR_PATTERN = _build_alternation(
    """original message, original appointment, original e-mail, original email, reply message,
    original text, reply separator, ursprüngliche nachricht, original-nachricht, originalnachricht,
    message d'origine, message d’origine, message original, mail original, mensaje original,
    mensagem original, messaggio originale, oorspronkelijk bericht, origineel bericht,
    oprindelig meddelelse, opprinnelig melding, ursprungligt meddelande, originalmeddelande,
    alkuperäinen viesti, oryginalna wiadomość, wiadomość oryginalna, původní, eredeti üzenet,
    исходное сообщение, 原始邮件, 邮件原件, 原始郵件, 元のメッセージ, 원본 메시지,
    replied message, 回复的原邮件"""
)
# Whole lines that end in a colon, as Apple Mail writes them.
FORWARD_INTRO_PATTERN = _build_alternation(
    """begin forwarded message, forwarded message, anfang der weitergeleiteten nachricht,
    début du message réexpédié, début du message transféré, inicio del mensaje reenviado,
    início da mensagem reencaminhada, início da mensagem encaminhada, inizio messaggio inoltrato,
    begin doorgestuurd bericht, start på videresendt besked, videresendt melding,
    vidarebefordrat mejl, välitetty viesti alkaa, początek przekazywanej wiadomości,
    začátek přeposílané zprávy, začiatok preposlanej správy, továbbított levél kezdete,
    započni proslijeđenu poruku, începe mesajul redirecționat, ileti başlangıcı,
    начало переадресованного сообщения, 下面是被转发的邮件, 転送されたメッセージ"""
)

ATTRIBUTION_VERB_PATTERN = _build_alternation(
    """wrote, Wrote, writes, Quoting, schrieb, Zitat von, a écrit, escribió, escreveu, ha scritto,
    schreef, geschreven, skrev, kirjoitti, napisał, pisze, napsal, napísal, írta, a scris, yazdı,
    va escriure, написал, написав, пишет, пише, έγραψε, 写道, 寫道, 書きました, のメール, 작성,
    menulis, đã viết, כתב, كتب"""
)
ATTRIBUTION_PREPOSITION_PATTERN = _build_alternation(
    "on, at, am, le, el, il, op, em, no dia, den, dne, dňa, dnia, w dniu, d., på, pe, în"
)

# "VS:" is omitted: it indicates a forward in Danish and Norwegian, but a reply in Finnish.
FORWARD_PREFIX_PATTERN = _build_alternation(
    "fw, fwd, wg, tr, rv, enc, i, vb, vl, pd, doorst, videresend, ilt, 转发, 轉寄, 転送, 전달"
)
REPLY_PREFIX_PATTERN = _build_alternation(
    "re, aw, sv, vs, antw, r, rif, res, odp, ynt, ответ, 回复, 答复, 回覆"
)
