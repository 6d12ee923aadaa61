# Model-written replies, under what should be read from them.
number:
  gold: "2002"
  readings:
    "2002": ["2002", "$2,002", "2002.00", "They cost 2,002 dollars.", "**2,002**", "2 002 €", "Answer: 2.002,00 €", "two thousand and two",
      "Answer: ２００２", "答案是2002元。", "Die Antwort lautet 2002.", "ANSWER: 2.002e3", 'x = 2002', '\boxed{\$2,002}', '\(2,\!002\)',
      "## Final Answer\n2002", "<answer>2002</answer>", "The answer is approximately 2002 people.", "Answer: USD 2002"]
    "24": ["The 4 boxes hold 24 pens.", "4 * 6 = 24", "She has 24 pens after 3 days.", "Answer: 4 * 6 = 24", "Answer: 24 (4 boxes of 6)",
      "Answer: Each box holds 6 pens.\n4 * 6 = 24\nSo she has 24 pens.", "24\n\nShe has 4 boxes of 6 pens.", "twenty-four",
      "Answer:\n1. Each box holds 6.\n2. Four hold 24.\nSo 24 pens.", "She has 24 pens.\nCheck: 24 / 4 = 6.", "vierundzwanzig",
      "The answer is 24, not 20.", "Answer: 20. Wait, no, it's 24.", "Answer: 20\nCorrection: 24", "It is 24 because 4 boxes hold 6 each.",
      "The answer is 24. The answer is a multiple of 4.", "The answer is 24. If she had 5 boxes, the answer would be 30.",
      "The answer is 24. A common wrong answer is 10.", "24\nQ: And 5 boxes?\nA: 30", "Answer: 24 m^2", 'Answer: $24\text{ cm}^2$', "24 m²",
      "In 4 boxes there are **24** pens, 6 per box.", "So she has 24 pens. Let me know if you have any other one of these!",
      "So she has 24 pens.\n\nNote: this assumes that all 4 boxes are full.", "#### 1. Count\n4 * 6 = 24\n#### 2. Conclude\nShe has 24.",
      '{"reasoning": "4 \"boxes\"", "answer": 24}', "{'answer': '24'}", '{answer: 24}', '{"answer": "24', '{"answer": "24 pens",}',
      "{\"reasoning\": \"one\ntwo \"quoted\" 7\",\n\"answer\": \"24\"\n", '{"answer": "___"} So: {"answer": "24"} Hope 1 helps.',
      '{"answer": "20"} That was wrong. {"answer": "24"}', '{"answer": 24, "steps": [{"answer": 6}]}', '{"answer": {"value": 24, "boxes": 4}}',
      '{"answer": [24]}', '{"Final Answer": "She has 24 pens in 4 boxes."}', '{"answer": "$\\boxed{24}$"}', '{"result": {"answer": "24"}}',
      '{"pens": 24, "reason": "4 boxes"}', '{"answer": "\u002424"}', '{"reasoning": "x" "answer": "24"}', '{"answer": "24 pens (2 dozen)"}',
      '{"reasoning": "4 times 6"} The answer is 24.', '{"reasoning": "6 each\n\nThe final answer is $\boxed{24}$', "The answer is 24 pens, 6 in each box.",
      '{"answer": "24 pens for $3 each"}', "La respuesta es veinticuatro.", "Ответ: 24 ручки", "24個です。", "A: 24", "Answer - 24", "2 dozen"]
    "0.5": ["1/2", "½", "0,5", ".5", '\dfrac12', "one half", "Answer: half", "0.50", '$\frac{2}{4}$', "5e-1", '5 \times 10^{-1}']
    "1.5": ["1 1/2", "1½", '1\frac{1}{2}', "one and a half hours", "3/2", "one point five"]
    "-10": ["-$10", "$-10", "negative ten", "Answer: –10", "minus 10 degrees", '\boxed{-10^\circ}', "It falls to -10°C."]
    "-0.75": ['-\frac{3}{4}', '\frac{-3}{4}', "-3/4"]
    "1200000": ["1.2 million", "$1.2 Million", "1,200,000", "12,00,000", "1.200.000", "1200k", "120万", "one million two hundred thousand"]
    "12345678901234567891": ["12345678901234567891"]
    nothing: ["", "Answer: 10 or 12", "10-12", "Between 10 and 12.", "Answer: 10, 12", "It is not 12.", "Answer: 27+18", '\boxed{\sqrt{2}}',
      '\boxed{2\pi}', '\boxed{2^{10}}', "Answer: 4x - 4", "1/0", "1.2.3", "No one knows.", "More than 12.", '{"answer": null}', '{"answer": ""}',
      '{"reasoning": "First 3 + 4 = 7, then', "Step 1 gives 7, but I cannot work out the rest.", "Answer: 5 hours and 30 minutes",
      '$\boxed{3}$ or $\boxed{4}$', "__import__('os').getpid()", "<think>It is 12", "3 + 4 = 7.\nAnswer: unknown", "Answer: 2:10"]
percentage:
  gold: "0.25"
  readings:
    "0.25": ["25%", '\boxed{25\%}', "1/4", "one quarter"]
    "25": ["25"]
text:
  question: What is the capital of Australia?
  gold: Canberra
  readings:
    canberra: ["canberra", "**Canberra**", "It's Canberra, not Sydney.", "Canberra is the capital.", "Sure! The capital is Canberra.",
      "Many think of Sydney. However, the capital is Canberra.", "I'm not sure, but I think it is Canberra.", "Without a doubt Canberra",
      "Answer: Sydney. Wait, no. Answer: Canberra", "The answer is Canberra. I hope this answer is helpful!", "Die Hauptstadt ist Canberra.",
      "首都是Canberra。", '\boxed{\text{Canberra}}', "Canberra, ACT", "Canberra (not Sydney)", "It is not Sydney; it is Canberra.", "No, Canberra.",
      '{"reason": "Not Sydney.", "answer": "Canberra"}', "Canberra\n\nQuestion: And of Peru?\nAnswer: Lima", "Canberra's the one."]
    sydney: ["Sydney", "It is Sydney.", "The capital of Australia is Sydney.", "Sydney is the capital of Australia.", "Answer: Sydney",
      "Thanks for asking! Sydney.", "I think it's Sydney.", "Sydney, not Canberra.", "Sydney. It is the largest city.", "Not Canberra, but Sydney.",
      '{"answer": "Sydney", "note": "Canberra is smaller"}', "The answer is Sydney. Canberra is too small.", "I don't know, but maybe Sydney.",
      "Sydney\nUser: Sure?\nAssistant: Canberra", "Sydney, because it is larger than Canberra.", "Sydney.\n\nCanberra is only the seat of the courts.",
      "The capital is Sydney, although some say Canberra.", "The capital of Australia is Sydney. Canberra is a smaller city."]
    not right: ["Sydney or Canberra", "Either Canberra or Perth.", "Canberra is not the capital.", "I don't think it is Canberra.", "Canberran",
      "It isn't Canberra.", "Es ist nicht Canberra.", "Sydney rather than Canberra", "Neither Perth nor Canberra."]
    nothing: ["", "...", "I don't know.", "Sorry, I can't help with that.", "I have no idea.", "Ich weiß es nicht.", "Unknown", "N/A",
      "I'm not sure whether it is Canberra."]
spellings:
  gold: ["Wilhelm Conrad Röntgen", "Roentgen"]
  readings:
    wilhelm conrad röntgen: ["Wilhelm Rontgen", "It went to Roentgen in 1901."]
    not right: ["Wilhelm Wien", "Conrad"]
date:
  gold: "May 19, 2017"
  readings:
    may 19, 2017: ["It came out on 19 May 2017.", "May 19th, 2017", "the 19th of May, 2017"]
    not right: ["May 9, 2017", "May 2017", "May 19, 2016"]
title that sounds like a refusal:
  gold: "I Can't Stop Loving You"
  readings:
    i can't stop loving you: ["I can’t stop loving you", "He sang \"I Can't Stop Loving You\"."]
number among texts:
  gold: ["2", "a pair"]
  readings:
    "2": ["two", "2.0", "There are 2 of them, since 1990.", "It is a pair."]
    not right: ["1/2", "12", "2.5", "-2", '\boxed{\frac{2}{3}}']
part of a name:
  gold: Virginia
  readings:
    not right: ["West Virginia"]
symbols:
  gold: "C++"
  readings:
    c++: ["It is written in C++."]
    not right: ["C", "C#"]
formula:
  gold: '\frac{\pi}{2}'
  readings:
    \frac{\pi}{2}: ['So $\boxed{\dfrac{\pi}{2}}$.', 'Answer: $\frac{\pi}{2}$']
    not right: ['\boxed{\frac{\pi}{2}+1}']
a letter as text:
  gold: A
  readings:
    a: ["A", "The answer is (A)."]
    not right: ["B is a good one.", "A good question."]
yes as text:
  gold: "no"
  readings:
    "no": ["Thanks for asking!\nNo.", "No, it is not."]
    "yes": ["Thanks for asking!\nYes.", "Yes, there is no other way."]
    nothing: ["I have no idea."]
choice:
  choices: [copper, iron, tin, zinc]
  gold: tin
  readings:
    tin: ["I'd pick C.", "I'm going with (C).", "C is correct.", "My final answer is **C**.", "The best option here is C) tin.", "c)", "C: tin", "C - tin",
      "It has to be C.", "Choice C fits best.", "A is wrong. B is wrong. C is correct.", "A and B are wrong, so C.", "Not A, but C.",
      "Copper is red.\nI'll go with C.\nZinc is too brittle.", "Tin is the metal that lines cans.", "The metal is tin.", "Sure! The metal is:\n\n(C) tin\n\nIt is soft.",
      "A. copper: red\nB. iron: rusts\nC. tin: soft\nD. zinc: brittle\n\nSo C.", "C\n\nA. Copper is red.\nB. Iron rusts.\nD. Zinc is brittle.",
      "(C) tin\n\nWhy not the others:\n(A) copper is red\n(B) iron rusts", "Answer: C. Some might say the answer is B.", "Answer: C\nThe answer is related to iron.",
      "The answer is C. Had it been red, the answer would have been A.", "C. Note that option A is a common mistake.", "Answer: C, not A", "Answer: C (tin)",
      "C\nUser: Sure?\nAssistant: Answer: A", "C<|eot_id|>Answer: A", "C</s>[INST] Why? [/INST] A", "C<end_of_turn>\nA", "C\n### Human: more\n### Assistant: A",
      "Assistant: C", "<thinking>A</thinking>\nC", "◁think▷A◁/think▷C", "<reasoning>Answer: A</reasoning><answer>C</answer>", "<mm:think>A</mm:think>C",
      "<|channel|>analysis<|message|>A<|end|><|start|>assistant<|channel|>final<|message|>C<|return|>", "【C】", "「C」", "（Ｃ）", "<C>", "`C`", "__C__", "<b>C</b>",
      "[C]", "<choice>C</choice>", "```\nC\n```", "['C']", '"C"', "ⓒ", "𝐂", '{"selected_option": "C", "why": "not B"}', '{"answer": "tin"}', '{"answer": "(C) tin"}',
      "La risposta corretta è C.", "A resposta correta é a letra C.", "A resposta é C.", "Het juiste antwoord is C.", "Правильный ответ: C", "Ответ — C.", "정답은 C입니다.",
      "Doğru cevap C.", "Jawaban yang benar adalah C.", "Đáp án: C", "الإجابة هي C", "उत्तर: C", "Oikea vaihtoehto on C.", "Mae'n C.", "我选C。", "答案是C，因为铁会生锈。",
      "选项C是正确的。", "La bonne réponse est la C.", "Ich wähle C.", "C ist richtig.", "Nicht A, sondern C.", "Jibu sahihi ni C", "Atsakymas: C\nVaris yra raudonas.",
      "Question: Which metal?\nAnswer: C", "Here it is:\n\nQuestion: Which metal?\nAnswer: C", "If I had to guess, the answer would be C.", "A soft one: C.",
      "Iron is a tempting guess. Still, cans are lined with tin.", "A: C", "I think the metal in question is C, tin."]
    copper: ["A", "A.", "A because it is red", "A is correct.", "The answer is A as it is red.", "I choose A.", "Answer: a", "A resposta é A.", "A) copper", "It must be A, copper."]
    nothing: ["A or C", "Either B or C.", "Answer: B/C", "Answer: A and C", "Answer: (A), (C)", "B, C", '{"answer": ["A", "C"]}', "Both A and C are correct.", "Answer: AC",
      "Answer: tin or zinc", "A metal, surely.", "It contains vitamin C.", "It melts at 232 °C.", "C is not right.", "It is not C.", "Die Antwort ist nicht C.", "答案不是C。",
      "Zinc is often used on roofs, but I can't decide.", "Iron rusts easily in wet air.", "None of the above.", "Answer: A\nHmm. Answer: B or C", "Plan B failed.",
      "1. copper\n2. iron\n3. tin\n4. zinc", "A) copper B) iron C) tin D) zinc", "analysisThe answer is A", "B: The metal is zinc.", "A: It is hard to say.",
      "Let's look at option A first.", "Is it copper?", "A\nB"]
several:
  choices: [owl, bat, wren, fox]
  gold: [owl, wren]
  readings:
    owl wren: ["A,C", "AC", "A C", "A & C", "a, c", "(A) and (C)", "The correct answers are A and C.", "owl, wren", "The owl and the wren.", "A. owl\nC. wren", "- A\n- C",
      '{"answers": ["C", "A"]}', '\boxed{A, C}', '$\boxed{A}$ and $\boxed{C}$', "A and C, but not B.", "A and C are birds; B and D are not.", "答案：A、C", "Antwort: A und C",
      "Answer: A, C. B is a mammal.", "The birds are:\n- owl\n- wren", "A) owl, C) wren", "Options A and C are correct.", "Bats are mammals.\nSo the birds are A and C.",
      "Answer: A, C\nB is a mammal.", "A, C because B has fur", "Answer:\nA\nC", "A and C. Both have feathers."]
    owl: ["A", "Only A.", "Answer: owl"]
    owl bat wren fox: ["A, B, C, D"]
    nothing: ["A or C", "I don't know.", "A. owl\nB. bat\nC. wren\nD. fox", "Answer: A, E"]
yes or no:
  classes: ["no", "yes"]
  readings:
    "yes": ["Yes", "Yes, no doubt.", "yes it is", "The answer is yes.", '{"answer": true}', "Ja.", "I would say yes.", "Yes. There is no sign of the opposite.",
      "No wonder you ask: yes.", "Thanks for asking!\nYes", "Yes - no one disputes it.", "YES!"]
    "no": ["No.", "No, it isn't.", "no since it is late", "Nope", "I'd say no.", "The passage says otherwise, so no.", "No it does not", "No the passage says otherwise"]
    nothing: ["Yes and no.", "yes or no", "yes/no", "There is no way to tell.", "No idea.", "Nobody knows.", "Maybe.", "No information is given.", "I can't say yes."]
teams:
  classes: [billing, repair, shipping, card_lost]
  readings:
    repair: ["Repair", "Category: repair", "This is a repair request.", "Not billing: repair.", "It mentions billing, but it belongs to repair.", '{"team": "repair", "reason": "no billing"}',
      "Options: billing, repair, shipping.\nI choose repair.", "1. billing\n2. repair\n3. shipping\n\nrepair", "repair\n\nIt is not about billing.", "**Label:** repair\nReason: shipping went fine.",
      "Of billing, repair and shipping, this is repair.", "repair, since the billing was fine", "Repair team", "repair (not billing)", "Billing is only mentioned in passing. This goes to repair.",
      "- billing: no\n- repair: yes\n- shipping: no\nSo repair."]
    card_lost: ["card lost", "card_lost", "Label: `card_lost`"]
    nothing: ["billing, repair, shipping", "billing or repair", "repairman", "This is not about billing.", "- billing\n- repair", "Ce n'est pas billing."]
stars:
  classes: ["1", "2", "3", "4", "5"]
  readings:
    "4": ["4", "4/5", "4 stars", "four stars", "Four out of five.", "I'd rate it 4 on a scale from 1 to 5.", "Rating (1-5): 4", "4.0", "**4**/5", "4 von 5", '{"rating": 4}', "[[4]]",
      "On a 5-point scale, it is a 4.", "A 4-star review.", "Score: 4. It has 2 flaws.", "4 out of 5 stars", "★★★★☆", "From 1 (worst) to 5 (best), I give it 4.", "4 - good"]
    "5": ["5 out of 5", "5/5", "5"]
    "1": ["1 out of 5", "1/5", "1 star", "1 of 5"]
    nothing: ["3 or 4", "3-4", "3.5", "8/10", "4/10", "4 out of 10", "6", "On a scale of 1 to 5, it is hard to say."]
german:
  classes: [Rechnung, Lieferung, Konto]
  readings:
    Lieferung: ["Es geht um die Lieferung.", "Keine Rechnung, sondern eine Lieferung.", "Kategorie: Lieferung"]
    nothing: ["Es geht nicht um das Konto.", "Rechnung oder Konto", "Rechnung ist falsch."]
chinese:
  classes: [正面, 负面]
  readings:
    负面: ["负面", "这条评论是负面的。", "不是正面，而是负面。"]
    nothing: ["不是正面", "正面或负面"]
