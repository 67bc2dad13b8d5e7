name: quokka
amount: 1
