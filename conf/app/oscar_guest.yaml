# Oscar's storefront as a visitor who may register, log in and log out.
defaults: [oscar]
login: null
exclude:
  urls: []
  logout: false
