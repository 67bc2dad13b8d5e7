import static java.nio.charset.StandardCharsets.UTF_8;

import com.crawljax.browser.EmbeddedBrowser;
import com.crawljax.browser.WebDriverBackedEmbeddedBrowser;
import com.crawljax.condition.Condition;
import com.crawljax.condition.eventablecondition.EventableCondition;
import com.crawljax.core.CandidateElement;
import com.crawljax.core.CrawljaxRunner;
import com.crawljax.core.configuration.BrowserConfiguration;
import com.crawljax.core.configuration.CrawlRules;
import com.crawljax.core.configuration.CrawljaxConfiguration;
import com.crawljax.core.plugin.OnUrlFirstLoadPlugin;
import com.crawljax.core.plugin.PreStateCrawlingPlugin;
import com.crawljax.oraclecomparator.OracleComparator;
import com.crawljax.oraclecomparator.comparators.RegexComparator;
import com.crawljax.stateabstractions.hybrid.FragGenStateVertexFactory;
import com.google.common.collect.ImmutableSortedSet;
import com.google.common.io.Resources;
import java.io.File;
import java.time.Duration;
import org.openqa.selenium.By;
import org.openqa.selenium.TimeoutException;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.remote.CommandPayload;
import org.openqa.selenium.remote.DriverCommand;
import org.openqa.selenium.remote.Response;
import org.openqa.selenium.support.ui.FluentWait;

/** Runs Crawljax in a browser that is already open: Crawl CHROMEDRIVER DEVTOOLS URL [fraggen]. */
public class Crawl {
  private static final long WAIT_MILLISECONDS = 200; // Crawljax's default

  // What differs between two loads of one page. Crawljax finds its elements in what is left, so
  // the tags, `href` and `type` must stay.
  private static final RegexComparator VOLATILE_PARTS = new RegexComparator(
      "(?<=>)[^<]+", // text
      "\\s(id|for|value|aria-\\w+|data-[-\\w]+)=\"[^\"]*\"",
      "\\sstyle=\"(?![^\"]*display: ?none)[^\"]*\"");

  public static void main(String[] arguments) throws Exception {
    String startUrl = arguments[2];
    ChromeDriverService service =
        new ChromeDriverService.Builder().usingDriverExecutable(new File(arguments[0])).build();
    ChromeOptions options = new ChromeOptions();
    options.setExperimentalOption("debuggerAddress", arguments[1]);
    ChromeDriver driver = new WaitingDriver(service, options, startUrl);

    var builder = CrawljaxConfiguration.builderFor(startUrl);
    builder.setUnlimitedCrawlDepth().setUnlimitedStates().setUnlimitedRuntime();
    var rules = builder.crawlRules()
        .clickElementsWithClickEventHandler() // besides links and buttons
        // Otherwise an element belongs to the first state that has it, even if it is hidden there,
        // and is lost with that state once the app's data has changed.
        .clickOnce(false)
        .clickElementsInRandomOrder(true)
        .crawlHiddenAnchors(true)
        .setFormFillMode(CrawlRules.FormFillMode.RANDOM);
    if (arguments.length > 3) {
      builder.setStateVertexFactory(new FragGenStateVertexFactory(0, builder, true));
    } else {
      rules.addOracleComparator(new OracleComparator("volatile parts", VOLATILE_PARTS));
    }
    String canClick = Resources.toString(Resources.getResource("can_click.js"), UTF_8);
    builder.addPlugin((PreStateCrawlingPlugin) (context, candidates, state) ->
        candidates.forEach(candidate -> clickOnlyIf(canClick, candidate, driver)));
    // The clock starts with the start page loaded, as it does for guisweep's own tools.
    builder.addPlugin((OnUrlFirstLoadPlugin) context -> System.out.println("attached"));
    builder.setBrowserConfig(
        new BrowserConfiguration(EmbeddedBrowser.BrowserType.CHROME, 1, () -> attached(driver)));
    CrawljaxConfiguration configuration = builder.build();
    // FragGen cuts no page into fragments unless it can store its screenshots here.
    configuration.getOutputDir().mkdirs();
    new CrawljaxRunner(configuration).call();
    service.stop();
    System.exit(0);
  }

  private static EmbeddedBrowser attached(ChromeDriver driver) {
    // `setUSE_CDP` stays off: its screenshot shrinks the window to the page's body, for good.
    return WebDriverBackedEmbeddedBrowser.withDriver(
        driver, ImmutableSortedSet.of(), WAIT_MILLISECONDS, WAIT_MILLISECONDS);
  }

  /** Without this, Crawljax fills every field and then waits a second for each covered element. */
  private static void clickOnlyIf(String script, CandidateElement candidate, ChromeDriver driver) {
    if (!candidate.getRelatedFrame().isEmpty()) {
      return; // The script runs in the top frame.
    }
    String xpath = candidate.getIdentification().getValue();
    Condition holds = browser -> {
      try {
        return Boolean.TRUE.equals(driver.executeScript(script, xpath));
      } catch (WebDriverException error) {
        return true; // Crawljax handles a dialog or a page that is loading by itself.
      }
    };
    candidate.setEventableCondition(new EventableCondition(xpath, holds));
  }

  /**
   * Waits until the start page has drawn its controls. Crawljax's own wait conditions apply only
   * after a click, and it ends its crawl if it finds the start page empty.
   */
  private static class WaitingDriver extends ChromeDriver {
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(15);
    private final String startUrl;
    private int controlCount;
    private boolean isOnUntouchedStartPage;

    WaitingDriver(ChromeDriverService service, ChromeOptions options, String startUrl) {
      super(service, options);
      this.startUrl = startUrl;
    }

    @Override
    protected Response execute(CommandPayload command) {
      isOnUntouchedStartPage &= !command.getName().equals(DriverCommand.CLICK_ELEMENT);
      return super.execute(command);
    }

    @Override
    public void get(String url) {
      boolean isStart = url.equals(startUrl);
      if (isStart && isOnUntouchedStartPage) {
        return; // Crawljax begins by loading it twice if the app redirects.
      }
      super.get(url);
      isOnUntouchedStartPage = isStart;
      if (isStart) {
        waitForControls();
      }
    }

    /** Crawljax reads a page as XML, and fails on a prefix such as that of `xlink:href`. */
    @Override
    public String getPageSource() {
      return super.getPageSource().replaceAll("(?<=\\s)([-\\w]+):(?=[-\\w.]+=\")", "$1-");
    }

    private void waitForControls() {
      controlCount = 0;
      try {
        new FluentWait<>(this)
            .withTimeout(LONGEST_WAIT)
            .pollingEvery(Duration.ofMillis(WAIT_MILLISECONDS))
            .ignoring(WebDriverException.class)
            .until(driver -> hasSteadyControls());
      } catch (TimeoutException timeout) {
        System.out.println("The start page has no controls, or keeps changing them.");
      }
    }

    private boolean hasSteadyControls() {
      int before = controlCount;
      controlCount = findElements(By.cssSelector("a, button, input")).size();
      return controlCount > 0 && controlCount == before;
    }
  }
}
