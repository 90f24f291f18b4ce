"""Names of charges."""

import re

# A few names hold 罪 before their end: 掩饰、隐瞒犯罪所得罪, 帮助信息网络犯罪活动罪.
_AFTER_INNER_CRIME = "所得|方法|活动|分子|证据|资产"
CHARGE = (
    rf"(?:犯罪(?={_AFTER_INNER_CRIME})|侵犯|罪犯罪|[^罪犯，。；：“”《》0-9]|（[^（）]{{1,8}}）){{2,32}}?"
    rf"(?:罪|犯罪(?!{_AFTER_INNER_CRIME}))"
)
CHARGE_LIST = rf"{CHARGE}(?:[、和及]犯?{CHARGE}){{0,12}}"

_CHARGE = re.compile(f"(?:^|[、和及])犯?({CHARGE})")
# 抢劫、盗窃罪 is two charges that share their 罪, while 盗窃、抢夺枪支罪 is one.
_WHOLE_NAME = "(?:盗窃|抢劫|抢夺|诈骗|敲诈勒索|故意杀人|故意伤害|强奸|绑架|非法拘禁|寻衅滋事|贪污|受贿|挪用公款)"
_JOINED_CHARGES = re.compile(f"(?:{_WHOLE_NAME}、)+{_WHOLE_NAME}罪")


def normalize_charge(text: str) -> str:
    """Return a charge's name, ending in 罪: 盗窃犯罪 and 盗窃 become 盗窃罪."""
    name = re.sub("（[^（）]*）|^[犯有了]+", "", text)
    return name.removesuffix("犯罪").removesuffix("罪") + "罪"


def split_charges(text: str) -> list[str]:
    """Return the charges of a list such as 盗窃罪、贩卖、运输毒品罪."""
    names = _CHARGE.findall(text)
    parts = (part for name in names for part in (name.split("、") if _JOINED_CHARGES.fullmatch(name) else [name]))
    return [normalize_charge(part) for part in parts]
