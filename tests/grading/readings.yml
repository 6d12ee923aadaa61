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
      "The answer is 24. A common wrong answer is 10.", "24\nQ: And 5 boxes?\nA: 30", "Answer: 24 m^2", 'Answer: $24\text{ cm}^2$', "24 m²", "24 K",
      "In 4 boxes there are **24** pens, 6 per box.", "So she has 24 pens. Let me know if you have any other one of these!",
      "So she has 24 pens.\n\nNote: this assumes that all 4 boxes are full.", "#### 1. Count\n4 * 6 = 24\n#### 2. Conclude\nShe has 24.",
      '{"reasoning": "4 \"boxes\"", "answer": 24}', "{'answer': '24'}", '{answer: 24}', '{"answer": "24', '{"answer": "24 pens",}',
      "{\"reasoning\": \"one\ntwo \"quoted\" 7\",\n\"answer\": \"24\"\n", '{"answer": "___"} So: {"answer": "24"} Hope 1 helps.',
      '{"answer": "20"} That was wrong. {"answer": "24"}', '{"answer": 24, "steps": [{"answer": 6}]}', '{"answer": {"value": 24, "boxes": 4}}',
      '{"answer": [24]}', '{"Final Answer": "She has 24 pens in 4 boxes."}', '{"answer": "$\\boxed{24}$"}', '{"result": {"answer": "24"}}',
      '{"pens": 24, "reason": "4 boxes"}', '{"answer": "\u002424"}', '{"reasoning": "x" "answer": "24"}', '{"answer": "24 pens (2 dozen)"}',
      '{"reasoning": "4 times 6"} The answer is 24.', '{"reasoning": "6 each\n\nThe final answer is $\boxed{24}$', "The answer is 24 pens, 6 in each box.",
      '{"answer": "24 pens for $3 each"}', "La respuesta es veinticuatro.", "Ответ: 24 ручки", "24個です。", "A: 24", "Answer - 24", "2 dozen",
      "4 boxes.\nEach holds 6.\n4 * 6 = 24", '{"answer": "20"} Sorry, the answer is 24.']
    "0.5": ["1/2", "½", "0,5", ".5", '\dfrac12', "one half", "Answer: half", "0.50", '$\frac{2}{4}$', "5e-1", '5 \times 10^{-1}']
    "1.5": ["1 1/2", "1½", '1\frac{1}{2}', "one and a half hours", "3/2", "one point five"]
    "-10": ["-$10", "$-10", "negative ten", "Answer: –10", "minus 10 degrees", '\boxed{-10^\circ}', "It falls to -10°C."]
    "-0.75": ['-\frac{3}{4}', '\frac{-3}{4}', "-3/4"]
    "1200000": ["1.2 million", "$1.2 Million", "1,200,000", "12,00,000", "1.200.000", "1200k", "120万", "one million two hundred thousand"]
    "12345678901234567891": ["12345678901234567891"]
    nothing: ["", "Answer: 10 or 12", "10-12", "Between 10 and 12.", "Answer: 10, 12", "It is not 12.", "Answer: 27+18", '\boxed{\sqrt{2}}',
      '\boxed{2\pi}', '\boxed{2^{10}}', "Answer: 4x - 4", "1/0", "1.2.3", "No one knows.", "More than 12.", '{"answer": null}', '{"answer": ""}',
      '{"reasoning": "First 3 + 4 = 7, then', "Step 1 gives 7, but I cannot work out the rest.", "Answer: 5 hours and 30 minutes",
      '$\boxed{3}$ or $\boxed{4}$', "__import__('os').getpid()", "<think>It is 12", "3 + 4 = 7.\nAnswer: unknown", "Answer: 2:10",
      "10 pens or 12 pens"]
dozens:
  question: How many dozens does she eat?
  gold: "7"
  readings:
    "7": ["7 dozen", '{"answer": "7 dozens"}', "She eats 7 dozen eggs."]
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
more numbers:
  gold: "36"
  readings:
    "36": ["The total comes to £36.", "Answer: 36 kg.", "Final Answer: The final answer is $36$. I hope it is correct.", "**Answer: 36 minutes**", "Answer: +36", "Answer: 36.", "Answer: 036", "thirty six",
      "The answer is thirty-six apples.", '\boxed{\textbf{36}}', '$$\boxed{36\,\mathrm{km}}$$', '\boxed{x = 36}', '\boxed{\frac{72}{2}}', '\fbox{36}', '\boxed{36 \text{ dollars}}', 'Answer: \(36\)',
      "Tom has 12.\nAnn has 3 times as many.\nSo Ann has 36 marbles in total.", "12 x 3 = 36\n\nTherefore, Ann has 36 marbles, 24 more than Tom.", "Step 1: 12*3=36\nStep 2: done.\nThe result is 36.",
      "Ann has 12 × 3 = <<12*3=36>>36 marbles.\n#### 36", "The answer is 36. Let me know if the answer is unclear.", "Answer: 36\nConfidence: 90%", "Answer: 36\n\nI checked this answer 2 times.",
      "The answer is 36.\n\nThe answer is in metres, to 2 decimal places.", "36 apples.\nHope that helps!", "The answer is 36 since 12 times 3 is 36.",
      "Sure! Here is the JSON:\n```json\n{\"reasoning\": \"12*3 = 36 {x}\", \"answer\": \"$36\"}\n```\nAsk me 1 more.", '{"reasoning": ["a 1", "b 2"], "answer": 36.0}', '[{"answer": "36"}]',
      '{"answer": "36 (12 x 3)"}', '{"answer": "Ann has 36 marbles after 2 days."}', '{"answer": "It will take 36 hours to fill 3 tanks."}', "{\n\"reasoning\": \"x\",\n\"answer\": 36 marbles\n}", "{\n\"reasoning\": \"x\",\n\"answer\": $36\n}",
      '{"answer": "36", "reasoning": "The answer is 12 at first', "\"reasoning\": \"3 of 12\",\n\"answer\": \"36\"\n}", '{"reasoning": "Question: how many? 12*3", "answer": "36"}', "{\"reasoning\": \"We solve it.\nProblem: how many?\nText: 12\", \"answer\": \"36\"}",
      '{"answer": "36%"}', '{"answer": "36 years old"}', '{"answer": "\\$36.00"}', '{"answer": "36, because 3 x 12"}', '{"answer": "Ann: 36"}', '{"answer": "36-inch"}', '{"answer": "36km"}', '{"answer" : "approximately 36"}',
      "{\"reasoning\": \"a\", \"answer\": \"36\"}\n\n## Question:\nNext?\n{\"reasoning\": \"b\", \"answer\": \"5\"}", "## Step 1: x\n12*3\n## Step 2: y\nThe final answer is: $\\boxed{36}$",
      "Die Antwort ist 36 Euro.", "La réponse est 36.", "答案为36。", "Answer: 36 or thirty-six", "Answer = 36", "Answer: ~36", "Answer: 36/1", "The answer is: 36", "36 is the answer.", "Answer: 36 miles per hour", "Answer: 36 $/h",
      "Here is the solution.\nProblem: Ann has 3 times 12.\nSolution: 3*12 = 36.\nAnswer: 36", "She is left with 50 - 14 = 36 dollars.", "Ann has 36 marbles and Tom has 12.\nSo the answer's 36."]
    nothing: ["I need more information.", "Answer: either 36 or 40", "Answer: 30 to 40", "Answer: N/A", "As an AI, I can't solve 3 problems at once.", "The answer is not 36.", "Answer: about 30-40"]
more texts:
  question: Who painted the Mona Lisa?
  gold: Leonardo da Vinci
  readings:
    leonardo da vinci: ["It was painted by Leonardo da Vinci around 1503.", "LEONARDO DA VINCI", "Not Raphael. Leonardo da Vinci.", "Good question. Leonardo da Vinci painted it.", "Answer:\nLeonardo da Vinci", "Mona Lisa? Leonardo da Vinci.",
      "The Mona Lisa was painted by Leonardo da Vinci, not Raphael.", "The painter is none other than Leonardo da Vinci.", "Raphael? No, Leonardo da Vinci.", "The answer is the Italian painter Leonardo da Vinci.", "Answer: Leonardo Da Vinci (1452-1519)",
      "Leonardo da Vinci\nHuman: And David?\nAI: The answer is Michelangelo", '{"painter": "Raphael", "final_answer": "Leonardo da Vinci"}', "It was not Raphael but Leonardo da Vinci.", "Easy. Leonardo da Vinci."]
    raphael: ["Raphael", "It was Raphael.", "The Mona Lisa was painted by Raphael.", "Raphael painted the Mona Lisa.", "The painter is Raphael.", "My answer is Raphael!", "That would be Raphael.", "Probably Raphael.", "Sure, it's Raphael.", "\"Raphael\""]
    not right: ["It wasn't Leonardo da Vinci.", "It was never Leonardo da Vinci.", "Raphael, and definitely not Leonardo da Vinci.", "Leonardo DiCaprio", "Leonardo da Vinci did not paint it.", "Some say Leonardo da Vinci, but it was Raphael."]
    nothing: ["I do not know the answer.", "I'm afraid I can't answer that.", "No idea, sorry.", "Sorry, I don't have that information.", "I don't recall.", "Je ne sais pas."]
more choices:
  choices: [Mercury, Venus, Earth, Mars]
  gold: Venus
  readings:
    Venus: ["I'm choosing B.", "My selection is B.", "B would be my answer.", "The one I'd go for is option B.", "I believe (B) is the best fit.", "Let's go with B!", "It's B", "Final: B", "I'd say B, Venus.", "The right pick is B.", "B is the way to go.",
      "Mercury is closest, yet it has no air.\nThe hottest has thick clouds.\nThat points to B.", "Mercury is nearest the Sun.\nBut clouds trap heat.\nHence Venus.", "Mars is cold. Earth is mild. Mercury has no air. So the hottest is Venus.",
      "Option A is too bare. Option C is too mild. Option D is too cold. Option B remains.", "Let me consider A first. It lacks air. B has a thick atmosphere, so B.", "Answer: B\nA would be the answer if we meant distance.",
      "The answer is B. Option A would be correct only for distance.", "The answer is B. Many people think the answer is A.", "Answer: B\n\nFor the coldest planet, the answer is D.", "B. The answer is definitely not A.",
      '{"thought": "The answer is A", "option": "B"}', '{"answer": {"letter": "B", "text": "Venus"}}', "{'choice': 'b'}", '{"answer_choice": "B", "explanation": "A is bare"}', "B\nStudent: why?\nTeacher: The answer is A", "B\n<|user|>\nAgain\n<|assistant|>\nAnswer: C", "B\n\nUSER: more\nASSISTANT: Answer: C",
      "<thought>A?</thought>B", "<|begin_of_thought|>A<|end_of_thought|><|begin_of_solution|>B<|end_of_solution|>", "<|think|>Answer: A<|/think|>B", "<scratchpad>Answer: A</scratchpad>B", "((B))", "<<B>>", "{B}", "**(B)**", "Ⓑ", "[ANSWER]B[/ANSWER]", "<final>B</final>", "### B", "B.)", "Answer: [B]", "Answer: 'B'",
      "Die Lösung ist B.", "Antwort B ist korrekt.", "La opción correcta es B.", "Je pense que c'est B.", "答案是（B）", "答え：B", "Bが正解です。", "답: B", "Odpowiedź: B", "Rätt svar är B.", "Cevap: B şıkkı", "B选项", "Es la B.", "Risposta: B", "A resposta correta é B, Vénus."]
    nothing: ["A and B", "B or D", "Answer: B & D", "(A) (B)", "Answer: A; B", "A, B, C, D", "Mercury is a tricky one, and more data would help.", "Mars has two moons, though that hardly settles it.", "I'd rather not guess.", "A planet with clouds.", "Venus and Mars are both candidates.", "Earth is our home."]
    not right: ["B: The planet is Mars.", "(a) It is hot. (b) It has clouds. So it is Mars.", "Vitamin B is unrelated.", "Not B.", "B is incorrect.", "Anything but B"]
more of several:
  choices: [two, four, five, nine, seven]
  gold: [two, five, seven]
  readings:
    two five seven: ["A, C, E", "A, C and E", "E, C, A", "ACE", '["A","C","E"]', "Answer: (A), (C), (E)", "A; C; E", "A/C/E", "two, five and seven", "I choose A, C, and E.", "A\nC\nE", "**A**, **C**, **E**", "{A, C, E}", "The primes are A, C and E.", "A, C, E are correct; B and D are wrong."]
more yes or no:
  classes: ["no", "yes"]
  readings:
    "yes": ["Yes, although no source says so.", "I have no hesitation: yes.", "yes because it says so", "No question, yes.", "The passage supports it, so yes.", "Answer: Yes\nNo other reading works.", "Absolutely, yes.", "There is no reason to doubt it. Yes."]
    "no": ["no, not at all", "No; it is false.", "The answer is no because of the date.", "no as the text denies it", "Definitely no.", "Well, no.", "no\nyes would be wrong"]
    nothing: ["No evidence either way.", "No clue.", "There's no telling.", "It is no simple matter.", "No way to know."]
sentiment:
  classes: [positive, negative, neutral]
  readings:
    negative: ["The choices are positive, negative and neutral. This review is negative.", "Possible labels:\n1. positive\n2. negative\n3. neutral\nLabel: negative", "Positive: no\nNegative: yes\nNeutral: no\nOverall negative.", "Sentiment: Negative", "It starts positive but ends up negative.", '{"sentiment": "negative", "positive_words": 0}', "NEGATIVE", "Mostly negative, not neutral."]
    nothing: ["positive\nnegative\nneutral", "* positive\n* negative\n* neutral", "positive / negative / neutral", "Nicht positive", "No es positive.", "non-negative"]
ten points:
  classes: ["1", "2", "3", "4", "5", "6", "7", "8", "9", "10"]
  readings:
    "7": ["7/10", "7 out of 10", "I'd give it a 7 out of 10.", "On a 1-10 scale: 7", "Rating: [[7]]", "seven", "Score: 7/10. It has 3 flaws.", "Out of 10, I give it 7.", "I rate it 7 (on a scale of 1 to 10).", "A solid 7."]
    "10": ["10/10", "10"]
further numbers:
  gold: "150"
  question: "Case number 3?"
  readings:
    "150": ["It costs $150.", "Answer: 150 kWh", "Answer: €150,00", "The answer is one hundred and fifty.", "Answer: 1.5e2", "Answer: 150°", "Answer: 300/2", '\boxed{150\%}', '$\boxed{\$150.00}$', '\boxed{\text{150 km}}', "Answer: **$150**", "Answer: [150]",
     "He walks 50 a day.\nOver 3 days: 3 × 50 = 150.\nHe walks 150 km altogether.", "There are 200 seats.\n50 are empty.\nThat leaves 150 seats taken.", "200 - 50 = 150\nSo 150 people came to the 2 shows.", "Total: 150", "Result = 150",
     "The answer is 150. (I rounded the answer to 3 digits.)", "Final answer: 150\n\nPlease check the answer against page 12.", "The answer is 150.\nThis took 3 steps.", "150\n\nI used 2 steps.", "So it is 150.\nI hope this helps with question 3!",
     '{"steps": "answer: 50", "final_answer": 150}', '```json\n{"answer":"150"}\n```\n```json\n{"answer":"150"}\n```', '{"Answer": "150 miles"}', '{"answer": "The total is $150 for 3 shirts."}', "{“reasoning”: “3 x 50”, “answer”: “150”}",
     '{"reasoning": "3 x 50, "answer": "150"}', '{"answer": "It takes 150 minutes, or 2.5 hours."}', '{"answer": "150 minutes (2.5 hours)"}', '{"answer": "150 minutes or 2.5 hours"}', '{"answer": "He has 150 left after buying 3."}', '{"answer": "After 3 weeks, he has saved $150."}', "{\n \"answer\": 150, // 3 x 50\n \"reasoning\": \"x\"}", '{"answer": 3 * 50 = 150}', '{\"answer\": \"150\"}', '{{"answer": "150"}}']
further texts:
  question: "Case number 3?"
  gold: Oslo
  readings:
    oslo: ["The capital of Norway is Oslo, a city by the fjord.", "That'd be Oslo.", "Bergen is lovely, but the capital is Oslo.", "It isn't Bergen, it's Oslo.", "Not Bergen - Oslo.", "Norway has many cities. Its capital is Oslo.", "Norway's capital: Oslo", "OSLO!", "Oslo, Norway", "Norway is a kingdom. The capital is Oslo.", "It is in Norway. The city is Oslo.", "A: Oslo", "I'm sorry, I misread. It is Oslo.", "Answer: It is Oslo, I believe."]
    bergen: ["The capital of Norway is Bergen.", "It's Bergen", "Bergen.", "Bergen is the capital.", "I would say Bergen.", "It is definitely Bergen, not Oslo."]
    not right: ["It's certainly not Oslo.", "Oslo is wrong.", "Oslofjord", "It can't be Oslo.", "Oslo isn't it.", "Bergen, unlike Oslo.", "No, not Oslo."]
    nothing: ["I am unable to answer.", "Sorry, no clue.", "I'm not certain.", "I can’t tell."]
further choices:
  choices: [red, green, blue, black]
  gold: blue
  readings:
    blue: ["I am going to say C.", "C is my pick.", "We should choose option C here.", "All things considered, C.", "Therefore, (C) is the one.", "The sky scatters light.\nRed scatters least.\nSo it looks blue.", "Red is the colour of sunsets, so consider the day.\nShort waves scatter.\nIt is C.", "Green leaves are irrelevant here.\nThe sky is blue.", "Answer: C\n\nWere it night, the answer would be D.", "The answer is C. At night the answer would be D.", "C\nHuman: thanks\nAssistant: Answer: A", "Réponse : (C)", "Die Antwort lautet: C", "答案是 C。", "정답: C", "La respuesta es C) blue", "C。", "Correct: C", "Option: C", "**C. blue**", "C - Blue", "Answer - C", "The correct answer is option C, blue.", "Answer: Option 'C'"]
    nothing: ["Red is a warm colour, and I would have to see the picture.", "Black holes are fascinating.", "C or D", "Answer: C, D", '["A", "B"]', "I need to see the image."]
    not right: ["C: The colour you want is red.", "(c) It is warm. (d) It is bright. So red."]
