format: 1
app: tiddlywiki
steps:
- submit: button:text("retain story ordering")
  value: ''
- click: button:text("Recent")
- click: a[href="#%24%3A%2FDefaultTiddlers"]
- submit: input.tc-tiny-gap-right
  fields:
    input.tc-tiny-gap-right: quokka ember
- click: button.tc-btn-invisible:nth(6)
- click: button[aria-label="Edit this tiddler"]:nth(2)
- submit: button[aria-label="field list"]
  fields:
    input[placeholder="field name"]: quokka delta
- submit: button[title="Add the new field to the tiddler"]
  fields:
    input[placeholder="field value"]: quokka cedar
- submit: button:text("add"):nth(2)
  fields:
    input[placeholder="field value"]:nth(2): quokka heath
- enter: input[placeholder="field value"]
- enter: input.tc-titlebar
- type: input[placeholder="field value"]
  value: quokka heath
- submit: button[aria-label="tag list"]
  fields:
    input[placeholder="tag name"]: quokka delta
- enter: iframe.tc-edit-texteditor >>> textarea[placeholder="Type the text for this tiddler"]
- click: button:text("Tools")
- upload: input[title="Import many types of file including text, image, TiddlyWiki or JSON"]
  value: sample.txt
- drag: button:text("export all")
  value: iframe.tc-edit-texteditor >>> textarea[placeholder="Type the text for this tiddler"]
- select: select
  value: $:/core/ui/ImportPreviews/Fields
- select: select:nth(2)
  value: $:/core/ui/ImportPreviews/DiffFields
- enter: input:nth(33)
- click: button:text("Import"):nth(2)
- enter: input[placeholder="content type"]
  value: quokka xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx
- submit: button[aria-label="content type list"]
  fields:
    input[placeholder="content type"]: quokka xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxquokka
- click: button:text("Open")
- click: button:text("More")
- click: button:text("Missing")
- click: button:text("Orphans")
- click: button[aria-label="clear input"]
- click: a[href="#sample.txt"]
- click: button[aria-label="delete content type"]
- click: button:text("Shadows")
- enter: input[placeholder="tag name"]
  value: quokka ember
- click: button.tc-remove-tag-button
- click: a:text("control panel")
- select: select:nth(3)
  value: $:/languages/en-GB
- submit: button:text("retain story ordering"):nth(2)
  fields:
    textarea.tc-edit-texteditor: '[list[$:/StoryListquokka]]'
- submit: button[aria-label="tag list"]:nth(3)
  fields:
    input[placeholder="tag name"]:nth(3): quokka grove
- click: a:text("Animation duration")
- click: button:text("copy to clipboard")
- submit: button[aria-label="content type list"]
  fields:
    input[placeholder="content type"]: "quokka's \"é漢\U0001F642\" <b>(%[\\"
