package codec

import (
	"fmt"
	"strings"
	"sync"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

type namedEncoding struct {
	encoding encoding.Encoding
	// names are Python's own, and then its aliases.
	names string
}

func encodings() []namedEncoding {
	ascii, _ := ianaindex.IANA.Encoding("US-ASCII") // x/text has it under no other name
	return []namedEncoding{
		{unicode.UTF8, "utf_8 u8 utf utf8_ucs2 utf8_ucs4 cp65001"},
		{unicode.UTF8BOM, "utf_8_sig"},
		{unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), "utf_16 u16"},
		{unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), "utf_16_le unicodelittleunmarked"},
		{unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), "utf_16_be unicodebigunmarked"},
		{utf32.UTF32(utf32.LittleEndian, utf32.UseBOM), "utf_32 u32"},
		{utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM), "utf_32_le"},
		{utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM), "utf_32_be"},
		{ascii, "ascii 646 ansi_x3.4_1968 ansi_x3.4_1986 cp367 csascii ibm367 iso646_us iso_646.irv_1991 iso_ir_6 us us_ascii"},
		{charmap.ISO8859_1, "latin_1 8859 cp819 csisolatin1 ibm819 iso8859 iso8859_1 iso_8859_1_1987 iso_ir_100 l1 latin"},
		{charmap.ISO8859_2, "iso8859_2 csisolatin2 iso_8859_2_1987 iso_ir_101 l2 latin2"},
		{charmap.ISO8859_3, "iso8859_3 csisolatin3 iso_8859_3_1988 iso_ir_109 l3 latin3"},
		{charmap.ISO8859_4, "iso8859_4 csisolatin4 iso_8859_4_1988 iso_ir_110 l4 latin4"},
		{charmap.ISO8859_5, "iso8859_5 csisolatincyrillic cyrillic iso_8859_5_1988 iso_ir_144"},
		{charmap.ISO8859_6, "iso8859_6 arabic asmo_708 csisolatinarabic ecma_114 iso_8859_6_1987 iso_ir_127"},
		{charmap.ISO8859_7, "iso8859_7 csisolatingreek ecma_118 elot_928 greek greek8 iso_8859_7_1987 iso_ir_126"},
		{charmap.ISO8859_8, "iso8859_8 csisolatinhebrew hebrew iso_8859_8_1988 iso_ir_138 iso8859_8_i iso8859_8_e"},
		{charmap.ISO8859_9, "iso8859_9 csisolatin5 iso_8859_9_1989 iso_ir_148 l5 latin5"},
		{charmap.ISO8859_10, "iso8859_10 csisolatin6 iso_8859_10_1992 iso_ir_157 l6 latin6"},
		{charmap.Windows874, "iso8859_11 thai iso_8859_11_2001"},
		{charmap.Windows874, "tis_620 tis_620_0 tis_620_2529_0 tis_620_2529_1 iso_ir_166"},
		{charmap.ISO8859_13, "iso8859_13 l7 latin7"},
		{charmap.ISO8859_14, "iso8859_14 iso_8859_14_1998 iso_celtic iso_ir_199 l8 latin8"},
		{charmap.ISO8859_15, "iso8859_15 l9 latin9"},
		{charmap.ISO8859_16, "iso8859_16 iso_8859_16_2001 iso_ir_226 l10 latin10"},
		{charmap.CodePage037, "cp037 037 csibm037 ebcdic_cp_ca ebcdic_cp_nl ebcdic_cp_us ebcdic_cp_wt ibm037 ibm039"},
		{charmap.CodePage437, "cp437 437 cspc8codepage437 ibm437"},
		{charmap.CodePage850, "cp850 850 cspc850multilingual ibm850"},
		{charmap.CodePage852, "cp852 852 cspcp852 ibm852"},
		{charmap.CodePage855, "cp855 855 csibm855 ibm855"},
		{charmap.CodePage858, "cp858 858 cp00858 csibm00858 csibm858 ibm00858 ibm858 pc_multilingual_850_euro"},
		{charmap.CodePage860, "cp860 860 csibm860 ibm860"},
		{charmap.CodePage862, "cp862 862 cspc862latinhebrew ibm862"},
		{charmap.CodePage863, "cp863 863 csibm863 ibm863"},
		{charmap.CodePage865, "cp865 865 csibm865 ibm865"},
		{charmap.CodePage866, "cp866 866 csibm866 ibm866"},
		{charmap.CodePage1140, "cp1140 1140 cp01140 csibm01140 ebcdic_us_37_euro ibm01140 ibm1140"},
		{charmap.Windows874, "cp874 874 ms874 windows_874"},
		{charmap.Windows1250, "cp1250 1250 windows_1250"},
		{charmap.Windows1251, "cp1251 1251 windows_1251"},
		{charmap.Windows1252, "cp1252 1252 windows_1252"},
		{charmap.Windows1253, "cp1253 1253 windows_1253"},
		{charmap.Windows1254, "cp1254 1254 windows_1254"},
		{charmap.Windows1255, "cp1255 1255 windows_1255"},
		{charmap.Windows1256, "cp1256 1256 windows_1256"},
		{charmap.Windows1257, "cp1257 1257 windows_1257"},
		{charmap.Windows1258, "cp1258 1258 windows_1258"},
		{charmap.KOI8R, "koi8_r cskoi8r"},
		{charmap.KOI8U, "koi8_u"},
		{charmap.Macintosh, "mac_roman macintosh"},
		{charmap.MacintoshCyrillic, "mac_cyrillic"},
		{japanese.ShiftJIS, "shift_jis csshiftjis sjis x_mac_japanese"},
		{japanese.ShiftJIS, "cp932 932 ms932 ms_kanji windows_31j"},
		{japanese.EUCJP, "euc_jp ujis"},
		{japanese.ISO2022JP, "iso2022_jp csiso2022jp"},
		{korean.EUCKR, "cp949 949 ms949 uhc"},
		{simplifiedchinese.GBK, "gbk 936 cp936 ms936"},
		{simplifiedchinese.GB18030, "gb18030 gb18030_2000"},
		{traditionalchinese.Big5, "big5 big5_tw csbig5 x_mac_trad_chinese"},
		{traditionalchinese.Big5, "cp950 950 ms950"},
		{korean.EUCKR, "euc_kr cseuckr korean ksc5601 ks_c_5601_1987 ksx1001 x_mac_korean"},
		{simplifiedchinese.GBK, "gb2312 chinese csiso58gb231280 euc_cn eucgb2312_cn gb2312_1980 gb2312_80 iso_ir_58 x_mac_simp_chinese"},
	}
}

var byName = sync.OnceValue(func() map[string]encoding.Encoding {
	all := map[string]encoding.Encoding{}
	for _, row := range encodings() {
		for name := range strings.FieldsSeq(row.names) {
			all[Squeeze(name)] = row.encoding
		}
	}
	return all
})

// Squeeze drops the case and the punctuation of a name, so that its spellings compare equal.
func Squeeze(name string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune("-_.: ", r) {
			return -1
		}
		return r
	}, strings.ToLower(name))
}

func find(name string) (encoding.Encoding, error) {
	if name == "" || name == "utf-8" {
		return unicode.UTF8, nil
	}
	found, known := byName()[Squeeze(name)]
	if !known {
		return nil, fmt.Errorf("unknown encoding: %s", name)
	}
	return found, nil
}
