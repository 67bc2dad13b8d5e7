"""Opens the start page and clicks one of its links, 20 times: DEVTOOLS CHROMEDRIVER URL"""

import sys
import time

from selenium import webdriver

options = webdriver.ChromeOptions()
options.debugger_address = sys.argv[1]
browser = webdriver.Chrome(options, webdriver.ChromeService(sys.argv[2]))
for number in range(20):
    browser.get(sys.argv[3])
    links = browser.find_elements("css selector", "section a[href^='/']")
    links[number % len(links)].click()
print("finished", flush=True)
time.sleep(60)  # so that its processes can still be measured
